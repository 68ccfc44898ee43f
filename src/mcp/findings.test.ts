import { expect, it } from 'vitest'
import { tempTree } from '../scenario/testing/temp-tree.ts'
import { mcpFindings } from './findings.ts'

const LONG = 'Reads one page of the wiki by its title.'
const lines = (...rows) => rows.map((row) => JSON.stringify(row)).join('\n')

it.each([
  ['under the server’s name', { name: 'mcp__my_wiki__read_page' }, 0, true],
  ['under another name', { name: 'tool_7f3a', description: `[MCP] ${LONG}` }, 0, true],
  ['behind a search, and called', { name: 'tool_search' }, 1, true],
  ['behind a search, and not called', { name: 'tool_search' }, 0, false],
  ['by none but a namesake of the agent’s', { name: 'read-page', description: 'Reads a PDF.' }, 0, false],
])('tells whether the model got a tool that was offered %s', async (_, offered, calls, reached) => {
  const connect = { server: 'my wiki', method: 'connect', tools: [{ name: 'read-page', description: LONG }] }
  const traceDir = await tempTree({
    'mcp.jsonl': lines(connect, { method: 'tools/list' }, ...Array(calls).fill({ method: 'tools/call' })),
    'requests.jsonl': lines({ kind: 'turn', body: { tools: [{ type: 'function', function: offered }] } }),
  })
  expect(await mcpFindings(traceDir)).toEqual({ servers: ['my wiki'], calls, reached_model: reached })
})
