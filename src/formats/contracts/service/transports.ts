import { randomBytes } from 'node:crypto'
import { once } from 'node:events'
import type { AddressInfo } from 'node:net'
import { extname } from 'node:path'
import type { Duplex } from 'node:stream'
import { fileURLToPath } from 'node:url'
import type { Service } from '../../../sandbox/types.ts'
import type { StageOpener } from '../../../scenario/scenario.ts'
import { packageRoot } from '../../../util/package-root.ts'
import type { Dispatcher } from './dispatcher.ts'
import { serveMethods } from './http.ts'

const HTTP_PORT = 8092
const SERVER_NAME = 'service'

/** The way from the sandbox to a dispatcher. */
export interface Transport {
  service: Service
  env(origin: string): Record<string, string>
  close(): Promise<void>
}

export function overHttp(dispatcher: Dispatcher): Transport {
  const server = serveMethods(dispatcher)
  const connections = new Set<Duplex>()
  return {
    service: {
      port: HTTP_PORT,
      accept(connection) {
        connections.add(connection)
        connection.once('close', () => connections.delete(connection))
        server.emit('connection', connection)
      },
    },
    env: (origin) => ({ LAB_SERVICE_URL: origin }),
    async close() {
      for (const connection of connections) connection.destroy()
    },
  }
}

/** The sandbox reaches the gateway, which speaks stdio to the MCP server, which calls the dispatcher. */
export async function overMcp(
  dispatcher: Dispatcher,
  { traceDir, settings, signal }: Parameters<StageOpener>[0],
): Promise<Transport> {
  const { openGateway } = await import('../../../mcp/gateway.ts')
  const base = `/${randomBytes(12).toString('hex')}`
  const server = serveMethods(dispatcher, base).listen(0, '127.0.0.1')
  server.keepAliveTimeout = 0
  await once(server, 'listening')
  const stop = (): void => server.close().closeAllConnections()

  const program = fileURLToPath(import.meta.url).replace(/transports(\.\w+)$/, 'stdio-server$1')
  const stdio = {
    type: 'stdio' as const,
    name: SERVER_NAME,
    command: process.execPath,
    // In a checkout the server is TypeScript, which Node 20 cannot run by itself.
    args: extname(program) === '.ts' ? ['--import', 'tsx', program] : [program],
    cwd: packageRoot,
    env: { LAB_METHODS_URL: `http://127.0.0.1:${(server.address() as AddressInfo).port}${base}` },
    timeoutSeconds: 120,
  }
  const gateway = await openGateway({ servers: [stdio], traceDir, secrets: settings.secrets, signal }).catch(
    (error: unknown) => {
      stop()
      throw error
    },
  )
  return {
    service: gateway.service,
    env(origin) {
      const env = gateway.env(origin)
      return { ...env, LAB_SERVICE_URL: JSON.parse(env.LAB_MCP_SERVERS ?? '{}')[SERVER_NAME] }
    },
    close: () => gateway.close().finally(stop),
  }
}
