import { once } from 'node:events'
import { connect, createServer } from 'node:net'
import { onTestFinished } from 'vitest'
import { engine } from '../../src/testing/engine.ts'

/** The engine behind a loopback port, so that a test can lose it without disturbing anyone else. */
export async function forwardEngine() {
  const { hostname, port, pathname } = new URL(engine.endpoint)
  const clients = new Set()
  let refusals = 0
  let bytes = 0
  const server = createServer({ allowHalfOpen: true }, (client) => {
    clients.add(client)
    client.on('error', () => {})
    if (refusals > 0) {
      client.once('data', (request) => {
        if (request.includes('/containers/create')) refusals--
        client.resetAndDestroy()
      })
      return
    }
    const upstream = connect({ allowHalfOpen: true, ...(hostname ? { host: hostname, port } : { path: pathname }) })
    upstream.on('error', () => client.destroy()).on('data', (chunk) => (bytes += chunk.length))
    client.on('close', () => upstream.destroy())
    client.pipe(upstream).pipe(client)
  })
  await once(server.listen(0, '127.0.0.1'), 'listening')
  const cut = (refusedContainers = 0) => {
    refusals = refusedContainers
    for (const client of clients) client.destroy()
  }
  onTestFinished(() => {
    cut()
    server.close()
  })
  /** `cut` drops every connection, and the engine stays away until that many new containers have been asked for. */
  return { url: `tcp://127.0.0.1:${server.address().port}`, cut, bytes: () => bytes }
}
