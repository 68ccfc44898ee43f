import { randomBytes } from 'node:crypto'
import { createServer } from 'node:http'
import type { Duplex } from 'node:stream'
import type { Service } from '../sandbox/types.ts'
import { LabError, messageOf } from '../util/errors.ts'
import { type Connection, connect } from './connect.ts'
import { forward } from './forward.ts'
import { uniqueNames } from './names.ts'
import { McpRecorder } from './recorder.ts'
import type { ServerSpec } from './types.ts'

const PORT = 8091

export interface GatewayOptions {
  servers: readonly ServerSpec[]
  traceDir: string
  /** Scrubbed from the records, and from all that the agent is sent. */
  secrets: readonly string[]
  /** Gives up on servers that are still starting. */
  signal: AbortSignal
}

export interface Gateway {
  service: Service
  /** `LAB_MCP_SERVERS`, given the origin at which the agent reaches the service. */
  env(origin: string): Record<string, string>
  /** Stops the servers and completes `mcp.jsonl`. Throws when one of them had ended by itself. */
  close(): Promise<void>
}

/** Starts servers on the host, and offers each as streamable HTTP through one service. */
export async function openGateway({ servers, traceDir, secrets, signal }: GatewayOptions): Promise<Gateway> {
  const recorder = new McpRecorder(traceDir, secrets)
  const connections = await connectAll(servers, recorder, signal)
  // The local runtime puts the service on loopback, where any program could otherwise use the servers' credentials.
  const token = randomBytes(12).toString('hex')
  const routes = [...uniqueNames(connections, ({ name }) => name)].map(([alias, connection]) => ({
    alias,
    connection,
    path: `/${token}/${alias}/mcp`,
  }))
  const sockets = new Set<Duplex>()
  const running = new Set<Promise<unknown>>()
  let closed = false

  const http = createServer((request, response) => {
    const route = routes.find(({ path }) => path === request.url?.replace(/\/?(\?.*)?$/, ''))
    if (!route) return void response.writeHead(404).end()
    if (request.method !== 'POST') return void response.writeHead(405, { allow: 'POST' }).end()
    forward({ connection: route.connection, recorder, running }, request, response).catch(() => response.destroy())
  })
  http.keepAliveTimeout = 0

  return {
    service: {
      port: PORT,
      accept(socket) {
        if (closed) return void socket.destroy()
        sockets.add(socket)
        socket.once('close', () => sockets.delete(socket))
        http.emit('connection', socket)
      },
    },
    env: (origin) => ({
      LAB_MCP_SERVERS: JSON.stringify(Object.fromEntries(routes.map(({ alias, path }) => [alias, origin + path]))),
    }),
    async close() {
      closed = true
      for (const socket of sockets) socket.destroy()
      const failures = connections.flatMap((connection) => connection.failure() ?? [])
      await Promise.all(connections.map((connection) => connection.close()))
      await Promise.allSettled(running)
      await recorder.close(connections)
      if (failures.length > 0) throw new LabError('MCP_SERVER_LOST', recorder.scrub(failures.join('\n')))
    },
  }
}

async function connectAll(
  servers: readonly ServerSpec[],
  recorder: McpRecorder,
  signal: AbortSignal,
): Promise<Connection[]> {
  const outcomes = await Promise.allSettled(
    servers.map(async (spec) => {
      const record = recorder.begin(spec.name, 'connect')
      const connection = await connect(spec, signal)
      record({ tools: connection.tools.map(({ name, description }) => ({ name, description })) })
      return connection
    }),
  )
  const connections = outcomes.flatMap((outcome) => (outcome.status === 'fulfilled' ? outcome.value : []))
  const failures = outcomes.flatMap((outcome) => (outcome.status === 'rejected' ? messageOf(outcome.reason) : []))
  if (failures.length === 0) return connections
  await Promise.all(connections.map((connection) => connection.close()))
  await recorder.close(connections)
  throw new LabError('MCP_START_FAILED', recorder.scrub(failures.join('\n')))
}
