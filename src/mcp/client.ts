import { Client } from '@modelcontextprotocol/sdk/client/index.js'
import type { RequestOptions } from '@modelcontextprotocol/sdk/shared/protocol.js'
import { type CallToolResult, ErrorCode, McpError, type Tool } from '@modelcontextprotocol/sdk/types.js'
import { messageOf } from '../util/errors.ts'

export const IDENTITY = { name: 'agent-lab', version: '1' }
const MAX_PAGES = 1000

export function newClient(): Client {
  return new Client(IDENTITY)
}

/**
 * Runs requests for as long as the signal allows, in place of the SDK's 60 seconds. They get a signal of their own,
 * since the SDK never removes its listener and would later cancel requests that have long been answered.
 */
export async function untilAborted<T>(signal: AbortSignal, send: (options: RequestOptions) => Promise<T>): Promise<T> {
  signal.throwIfAborted()
  const own = new AbortController()
  const abort = (): void => own.abort(signal.reason)
  signal.addEventListener('abort', abort)
  try {
    return await send({ signal: own.signal, timeout: 2 ** 31 - 1 })
  } finally {
    signal.removeEventListener('abort', abort)
  }
}

/** Every page of a listing. */
export async function allPages<Page extends { nextCursor?: string }>(
  signal: AbortSignal,
  list: (params: { cursor?: string }, options: RequestOptions) => Promise<Page>,
): Promise<Page[]> {
  const pages: Page[] = []
  do {
    if (pages.length === MAX_PAGES) throw new Error(`its listing has more than ${MAX_PAGES} pages`)
    pages.push(await untilAborted(signal, (options) => list({ cursor: pages.at(-1)?.nextCursor }, options)))
  } while (pages.at(-1)?.nextCursor)
  return pages
}

export async function listTools(client: Client, signal: AbortSignal): Promise<Tool[]> {
  if (!client.getServerCapabilities()?.tools) return []
  return (await allPages(signal, client.listTools.bind(client))).flatMap(({ tools }) => tools)
}

/** A failure as it goes on the wire. The SDK puts the code before the message at every hop. */
export function rpcErrorOf(error: unknown): { code: number; message: string; data?: unknown } {
  if (!(error instanceof McpError)) return { code: ErrorCode.InternalError, message: messageOf(error) }
  return { code: error.code, message: error.message.replace(/^MCP error -?\d+: /, ''), data: error.data }
}

/** A tool's result as text. Parts that are not text are named. */
export function resultText({ content, structuredContent }: CallToolResult): string {
  if (content.length === 0 && structuredContent) return JSON.stringify(structuredContent)
  return content
    .map((part) => {
      if (part.type === 'text') return part.text
      if (part.type === 'resource_link') return `[link: ${part.uri}]`
      if (part.type !== 'resource') return `[${part.type}: ${part.mimeType}]`
      return 'text' in part.resource ? part.resource.text : `[resource: ${part.resource.uri}]`
    })
    .join('\n')
}
