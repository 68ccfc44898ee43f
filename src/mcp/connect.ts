import type { Client } from '@modelcontextprotocol/sdk/client/index.js'
import { StreamableHTTPClientTransport, StreamableHTTPError } from '@modelcontextprotocol/sdk/client/streamableHttp.js'
import { StdioServerTransport } from '@modelcontextprotocol/sdk/server/stdio.js'
import type { FetchLike, Transport } from '@modelcontextprotocol/sdk/shared/transport.js'
import type { Tool } from '@modelcontextprotocol/sdk/types.js'
import { LabError, messageOf } from '../util/errors.ts'
import { plainLine } from '../util/plain-text.ts'
import { listTools, newClient, untilAborted } from './client.ts'
import { startProcess } from './server-process.ts'
import type { ServerAddress, ServerSpec } from './types.ts'

const STDERR_LINES = 30
const REASON_CHARS = 500
const GOODBYE_MS = 2000

/** One session with a server. */
export interface Connection {
  name: string
  client: Client
  tools: Tool[]
  stderr(): string
  /** Set when the server ended by itself. */
  failure(): string | undefined
  close(): Promise<void>
}

interface Link {
  transport: Transport
  stderr(): string
  ending?: string
  stop(): Promise<void>
}

/** Throws a `LabError` with the server's stderr when it does not start. */
export async function connect(spec: ServerSpec, signal: AbortSignal): Promise<Connection> {
  const client = newClient()
  const link = spec.type === 'stdio' ? stdioLink(spec) : httpLink(spec)
  const close = async (): Promise<void> => {
    await link.stop()
    await client.close()
  }
  const explain = (what: string): string => {
    const tail = link.stderr().trim().split('\n').slice(-STDERR_LINES).join('\n')
    return `The MCP server "${spec.name}" ${what}.${tail && ` Its stderr:\n${tail}`}`
  }

  const deadline = spec.timeoutSeconds > 0 ? AbortSignal.timeout(Math.ceil(spec.timeoutSeconds * 1000)) : undefined
  const starting = deadline ? AbortSignal.any([signal, deadline]) : signal
  try {
    await untilAborted(starting, (options) => {
      // The handshake ends in a notification, whose sending heeds neither a signal nor a closed connection.
      return new Promise((resolve, reject) => {
        // The client also closes after a failure, whose own reason has to come first.
        client.onclose = () => void setImmediate(reject, new Error('the connection closed'))
        options.signal?.addEventListener('abort', () => reject(starting.reason))
        client.connect(link.transport, options).then(resolve, reject)
      })
    })
    const tools = await listTools(client, starting)
    const failure = (): string | undefined => link.ending && explain(`${link.ending} during the task`)
    return { name: spec.name, client, tools, stderr: link.stderr, failure, close }
  } catch (error) {
    const late = deadline?.aborted && `gave no answer in ${spec.timeoutSeconds} s (its "timeout" allows more)`
    const cause = link.ending ?? (late || `failed with: ${reasonOf(error)}`)
    await close()
    throw new LabError('MCP_START_FAILED', explain(`did not start: it ${cause}`))
  }
}

/** `fetch` says only that it failed; its cause says why. */
function reasonOf(error: unknown): string {
  const cause = error instanceof Error && error.cause ? `: ${messageOf(error.cause)}` : ''
  const status = error instanceof StreamableHTTPError && Number(error.code) > 0 ? `status ${error.code}, ` : ''
  return status + plainLine(messageOf(error), REASON_CHARS) + cause
}

function stdioLink(address: ServerAddress & { type: 'stdio' }): Link {
  const server = startProcess(address)
  let stopping = false
  // For all its name, this transport is the SDK's framing over any two streams.
  const transport = new StdioServerTransport(server.stdout, server.stdin)
  const link: Link = {
    transport,
    stderr: server.stderr,
    stop() {
      stopping = true
      return server.stop()
    },
  }
  // Nothing else makes the transport close itself.
  transport.onerror = ({ message }) => {
    if (/exceeded maximum size/.test(message)) link.ending = 'sent a message of more than 10 MiB'
  }
  void server.ended.then((ending) => {
    if (!stopping) link.ending ??= ending
    return transport.close()
  })
  return link
}

function httpLink({ url, headers }: ServerAddress & { type: 'http' }): Link {
  let stopping = false
  // Left to itself, the SDK would pass a lost server off as the tool's error, or wait for ever on a broken stream.
  const lose = (error: unknown): void => {
    if (stopping || (error instanceof Error && error.name === 'AbortError')) return
    link.ending ??= `could not be reached (${reasonOf(error)})`
    void transport.close()
  }
  const watched: FetchLike = async (target, init) => {
    if (init?.method !== 'POST') return fetch(target, init)
    const response = await fetch(target, init).catch((error: unknown) => {
      lose(error)
      throw error
    })
    if (response.status === 200) response.clone().body?.pipeTo(new WritableStream()).catch(lose)
    return response
  }
  const transport = new StreamableHTTPClientTransport(new URL(url), { requestInit: { headers }, fetch: watched })
  const link: Link = {
    transport,
    stderr: () => '',
    async stop() {
      stopping = true
      const impatient = setTimeout(() => void transport.close(), GOODBYE_MS)
      await transport.terminateSession().catch(() => {})
      clearTimeout(impatient)
    },
  }
  return link
}
