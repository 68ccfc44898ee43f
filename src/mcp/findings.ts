import { join } from 'node:path'
import { TraceFiles } from '../trace/files.ts'
import { readRows } from '../trace/read.ts'
import type { RequestRow } from '../trace/rows.ts'
import type { ChatTool } from '../wire/chat.ts'
import type { McpRow, ToolSummary } from './types.ts'

/** A description this long is no coincidence. */
const TELLING_LENGTH = 20

export function readMcpRows(traceDir: string): Promise<McpRow[]> {
  return readRows<McpRow>(join(traceDir, 'mcp.jsonl'))
}

/** What an attempt's records say of its servers; undefined when it had none. */
export async function mcpFindings(
  traceDir: string,
): Promise<{ servers: string[]; calls: number; reached_model: boolean } | undefined> {
  const rows = await readMcpRows(traceDir)
  const connected = rows.filter(({ method }) => method === 'connect')
  if (connected.length === 0) return undefined
  const calls = rows.filter(({ method }) => method === 'tools/call').length
  const byName = new Map<string, ChatTool>()
  let hadTurn = false
  for await (const { kind, body } of (await TraceFiles.open(traceDir)).rows<RequestRow>('requests.jsonl')) {
    for (const tool of body?.tools ?? []) byName.set(tool.function?.name, tool)
    hadTurn ||= kind === 'turn'
  }
  const offered = [...byName.values()]
  const listed = connected.some(({ server, tools = [] }) =>
    tools.some((tool) => offered.some((other) => standsFor(other, server, tool))),
  )
  // An agent that hides tools behind a search or a code tool never lists them, yet a call shows that they arrived.
  const called = calls > 0 && hadTurn
  return { servers: connected.map(({ server }) => server).sort(), calls, reached_model: listed || called }
}

function plain(name: string): string {
  return `_${name.toLowerCase().replace(/[^a-z\d]+/g, '_')}`
}

/** Agents prefix, respell and shorten names, and may have a `read` of their own, so a name alone does not tell. */
function standsFor({ function: offered }: ChatTool, server: string, { name, description = '' }: ToolSummary): boolean {
  if (!offered) return false
  if (description.length >= TELLING_LENGTH && offered.description?.includes(description.slice(0, 200))) return true
  const spelled = plain(offered.name)
  if (!spelled.endsWith(plain(name))) return false
  return spelled.slice(0, -plain(name).length).includes(plain(server)) || (offered.description ?? '') === description
}
