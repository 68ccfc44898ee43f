import { createServer, type IncomingMessage, type ServerResponse } from 'node:http'
import type { Duplex } from 'node:stream'
import { pipeline } from 'node:stream/promises'
import type { RequestHandler } from 'msw'
import type { WebRow } from '../trace/rows.ts'
import { LabError, messageOf } from '../util/errors.ts'
import { staticResponse } from './static-files.ts'
import type { WebHandlers } from './types.ts'

const ORIGIN = 'http://lab-web'
const MAX_BODY_MIB = 8

export interface WebOptions {
  handlers?: WebHandlers
  staticDir?: string
}

export interface Web {
  accept(connection: Duplex): void
  /** Every request, in order of arrival. The path has its query; the status is 0 when no reply was sent. */
  readonly fetches: WebRow[]
  /** One for each request on which a fixture threw. The attempt is then the harness's fault. */
  readonly errors: LabError[]
  close(): Promise<void>
}

/** Serves a scenario's web fixtures on the connections that it is given. It listens on no port of its own. */
export function serveWeb(options: WebOptions): Web {
  const fetches: WebRow[] = []
  const errors: LabError[] = []
  const connections = new Set<Duplex>()
  const answer = answerer(options)
  let closed = false

  const server = createServer(async (incoming, outgoing) => {
    const row = { ts: new Date().toISOString(), method: incoming.method ?? 'GET', path: pathOf(incoming), status: 0 }
    fetches.push(row)
    const request = await readRequest(incoming, row)
    const response = await (request instanceof Response ? Promise.resolve(request) : answer(request)).catch(
      (cause: unknown) => {
        errors.push(fixtureError(row, cause))
        return new Response('The web fixture failed.\n', { status: 500 })
      },
    )
    if (response.type === 'error' || outgoing.destroyed) return void outgoing.destroy()
    row.status = response.status
    await send(response, incoming, outgoing, (cause) => errors.push(fixtureError(row, cause)))
  })

  return {
    fetches,
    errors,
    accept(connection) {
      if (closed) return void connection.destroy()
      connections.add(connection)
      connection.once('close', () => connections.delete(connection))
      server.emit('connection', connection)
    },
    async close() {
      closed = true
      for (const connection of connections) connection.destroy()
    },
  }
}

function fixtureError(row: WebRow, cause: unknown): LabError {
  const message = `The web fixture for ${row.method} ${row.path} threw: ${messageOf(cause)}. Fix the scenario's handler.`
  return new LabError('WEB_FIXTURE_FAILED', message, { cause })
}

/** A client that takes the server for a proxy sends a whole URL. */
function pathOf({ url = '/' }: IncomingMessage): string {
  return url.replace(/^https?:\/\/[^/?]*/i, '').replace(/^\/*/, '/')
}

/** The request as if it had been sent to `http://lab-web`, or the reply that refuses it. */
async function readRequest(incoming: IncomingMessage, { method, path }: WebRow): Promise<Request | Response> {
  try {
    const chunks: Buffer[] = []
    let size = 0
    for await (const chunk of incoming.iterator({ destroyOnReturn: false })) {
      size += chunk.length
      if (size > MAX_BODY_MIB * 2 ** 20) break
      chunks.push(chunk)
    }
    incoming.resume()
    if (size > MAX_BODY_MIB * 2 ** 20) return new Response(`The body is over ${MAX_BODY_MIB} MiB.\n`, { status: 413 })
    const headers = Object.entries(incoming.headers).map(([name, value]): [string, string] => [name, String(value)])
    const body = method === 'GET' || method === 'HEAD' ? null : Buffer.concat(chunks)
    return new Request(ORIGIN + path, { method, headers, body })
  } catch (error) {
    return new Response(`${messageOf(error)}\n`, { status: 400 })
  }
}

function answerer({ handlers, staticDir }: WebOptions): (request: Request) => Promise<Response> {
  let list: RequestHandler[] | undefined
  return async (request) => {
    if (typeof handlers === 'function' || handlers?.length) {
      const msw = await import('msw')
      list ??= [...(typeof handlers === 'function' ? handlers(msw) : handlers)]
      const response = await msw.getResponse(list, request, { baseUrl: ORIGIN })
      if (response && response.headers.get('x-msw-intention') !== 'passthrough') return response
    }
    const file = staticDir === undefined ? undefined : await staticResponse(staticDir, request)
    return file ?? new Response('Not found.\n', { status: 404 })
  }
}

async function send(
  response: Response,
  incoming: IncomingMessage,
  outgoing: ServerResponse,
  onBroken: (cause: unknown) => void,
): Promise<void> {
  async function* chunks(): AsyncGenerator<Uint8Array> {
    const reader = response.body?.getReader()
    outgoing.once('close', () => reader?.cancel().catch(() => {}))
    while (reader && incoming.method !== 'HEAD') {
      const { done, value } = await reader.read().catch((cause: unknown) => {
        onBroken(cause)
        throw cause
      })
      if (done) return
      yield value
    }
  }
  try {
    // A redirect has to stay on whichever host and port the client really used.
    const headers = [...response.headers].flatMap(([name, value]) => [
      name,
      name === 'location' && value.startsWith(`${ORIGIN}/`) ? value.slice(ORIGIN.length) : value,
    ])
    outgoing.writeHead(response.status, headers)
  } catch (cause) {
    onBroken(cause)
    return void outgoing.destroy()
  }
  // It rejects when the client hangs up, which is nobody's fault, or after onBroken.
  await pipeline(chunks, outgoing).catch(() => {})
}
