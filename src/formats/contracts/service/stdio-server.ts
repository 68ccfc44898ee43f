// The program behind `--transport mcp`: an MCP server on stdio. The methods, their state and their record stay in the
// harness, which gives the address at which it serves them.
import { Server } from '@modelcontextprotocol/sdk/server/index.js'
import { StdioServerTransport } from '@modelcontextprotocol/sdk/server/stdio.js'
import { ErrorCode, ListToolsRequestSchema, McpError } from '@modelcontextprotocol/sdk/types.js'

const base = process.env.LAB_METHODS_URL
const server = new Server({ name: 'contract-service', version: '1' }, { capabilities: { tools: {} } })

server.setRequestHandler(ListToolsRequestSchema, async () => ({
  tools: (await (await fetch(`${base}/`)).json()).methods,
}))

// A handler for tools/call would have the SDK turn `arguments: null` away before the refusal could be recorded.
server.fallbackRequestHandler = async ({ method, params }) => {
  if (method !== 'tools/call') throw new McpError(ErrorCode.MethodNotFound, 'Method not found')
  const url = `${base}/${encodeURIComponent(String(params?.name))}`
  const response = await fetch(url, { method: 'POST', body: JSON.stringify(params?.arguments) })
  return { content: [{ type: 'text', text: await response.text() }], isError: !response.ok }
}

await server.connect(new StdioServerTransport())
process.stdin.once('end', () => process.exit())
