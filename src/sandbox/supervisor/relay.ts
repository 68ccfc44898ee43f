import { once } from 'node:events'
import { type AddressInfo, createServer } from 'node:net'
import type { Link } from './link.ts'
import { MAX_CONNECTIONS } from './protocol.ts'

/** Listens on loopback and carries each connection to the harness's service of that index. Resolves with the port. */
export async function relay(link: Link, service: number, port: number): Promise<number> {
  const server = createServer({ allowHalfOpen: true, noDelay: true }, (socket) => {
    const channel = link.open(service)
    socket.on('error', () => {}).on('close', () => channel.end(() => channel.destroy()))
    channel.on('close', () => socket.destroySoon())
    socket.pipe(channel).pipe(socket)
  })
  server.maxConnections = MAX_CONNECTIONS
  await once(server.listen(port, '127.0.0.1'), 'listening')
  return (server.address() as AddressInfo).port
}
