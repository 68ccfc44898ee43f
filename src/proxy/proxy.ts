import { once } from 'node:events'
import { createServer } from 'node:http'
import type { AddressInfo } from 'node:net'
import type { Duplex } from 'node:stream'
import { codeOf, LabError, messageOf } from '../util/errors.ts'
import { Exchange } from './exchange.ts'
import { serve } from './serve.ts'
import { ProxyState } from './state.ts'
import type { ProxyOptions, ProxySummary, StartedProxy } from './types.ts'

/** Starts a proxy that serves nothing until it is given a connection or told to listen. */
export async function startProxy(options: ProxyOptions): Promise<StartedProxy> {
  const state = new ProxyState(options)
  const connections = new Set<Duplex>()
  const inFlight = new Map<Exchange, Promise<unknown>>()
  let seq = options.afterSeq ?? 0
  let closing: Promise<ProxySummary> | undefined

  // An idle connection stays open: closing it could race with an agent's next call, after a long tool run.
  const server = createServer({ keepAliveTimeout: 0, requestTimeout: 0 }, (request, response) => {
    if (closing) return
    const exchange = new Exchange(state, ++seq, request, response)
    inFlight.set(
      exchange,
      serve(state, exchange).finally(() => inFlight.delete(exchange)),
    )
  })
  server.on('connection', (connection: Duplex) => {
    connections.add(connection)
    connection.on('close', () => connections.delete(connection))
    if (closing) connection.destroy()
  })

  const shutDown = async (): Promise<ProxySummary> => {
    server.close()
    for (const exchange of inFlight.keys()) exchange.abort()
    for (const connection of connections) connection.destroy()
    await Promise.all(inFlight.values())
    state.recorder.close()
    return state.faults.summary
  }
  const close = (): Promise<ProxySummary> => {
    closing ??= shutDown()
    return closing
  }

  return {
    halted: state.faults.halted,
    accept: (connection) => void server.emit('connection', connection),
    async listen(port) {
      await once(server.listen(port, '127.0.0.1'), 'listening').catch((error: unknown) => {
        const cause = codeOf(error) === 'EADDRINUSE' ? 'it is in use' : messageOf(error)
        throw new LabError('PORT_UNAVAILABLE', `The proxy cannot listen on port ${port}: ${cause}. Choose another.`)
      })
      return `http://127.0.0.1:${(server.address() as AddressInfo).port}`
    },
    silentMs: () => performance.now() - Math.min(performance.now(), ...state.heardAt.values()),
    waitedMs: () => state.waits.elapsedMs,
    close,
    [Symbol.asyncDispose]: async () => void (await close()),
  }
}
