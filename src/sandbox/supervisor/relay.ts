import { once } from 'node:events'
import { type AddressInfo, connect, createServer, type Socket } from 'node:net'
import { endianness } from 'node:os'
import type { Duplex } from 'node:stream'
import type { Link } from './link.ts'
import { type Listener, MAX_CONNECTIONS } from './protocol.ts'
import { readIfThere } from './read-if-there.ts'

/** Joins two streams. What one has sent before it closes is still delivered. */
export function splice(one: Duplex, other: Duplex): void {
  for (const [from, to] of [
    [one, other],
    [other, one],
  ] as const) {
    const close = (): unknown => to.end(() => to.destroy())
    if (from.destroyed) close()
    from.on('error', () => {}).on('close', close)
    from.pipe(to)
  }
}

/** Carries each connection to the harness. Resolves with the port, or with 0 when that is taken. */
export async function relay(link: Link, { service, address, port }: Listener): Promise<number> {
  const server = createServer({ allowHalfOpen: true, noDelay: true }, (socket) => splice(socket, link.open(service)))
  server.maxConnections = MAX_CONNECTIONS
  try {
    await once(server.listen(port, address), 'listening')
  } catch (error) {
    if ((error as NodeJS.ErrnoException).code === 'EADDRINUSE') return 0
    throw error
  }
  return (server.address() as AddressInfo).port
}

export async function dial(port: number): Promise<Socket> {
  const socket = connect({ port, host: '127.0.0.1', allowHalfOpen: true, noDelay: true })
  await once(socket, 'connect')
  return socket
}

/** The TCP ports at which `dial` would be answered. */
export function openPorts(): number[] {
  const loopback = endianness() === 'LE' ? '0100007F' : '7F000001'
  const listening = new RegExp(`^ *\\d+: (?:0+|${loopback}):([0-9A-F]{4}) \\S+ 0A `, 'gm')
  const tables = readIfThere('/proc/net/tcp') + readIfThere('/proc/net/tcp6')
  return [...new Set([...tables.matchAll(listening)].map(([, port = '']) => Number.parseInt(port, 16)))]
}
