import { spawn } from 'node:child_process'
import { once } from 'node:events'
import { createServer } from 'node:http'
import { fileURLToPath } from 'node:url'
import { Client } from '@modelcontextprotocol/sdk/client/index.js'
import { StreamableHTTPClientTransport } from '@modelcontextprotocol/sdk/client/streamableHttp.js'
import { McpServer } from '@modelcontextprotocol/sdk/server/mcp.js'
import { SSEServerTransport } from '@modelcontextprotocol/sdk/server/sse.js'
import { StreamableHTTPServerTransport } from '@modelcontextprotocol/sdk/server/streamableHttp.js'
import { expect, it, onTestFinished } from 'vitest'

const STDIO = `
import { McpServer } from '@modelcontextprotocol/sdk/server/mcp.js'
import { StdioServerTransport } from '@modelcontextprotocol/sdk/server/stdio.js'
console.log('A banner')
const server = new McpServer({ name: 's', version: '1' })
server.registerTool('say', {}, () => ({ content: [{ type: 'text', text: 'stdio é' }] }))
await server.connect(new StdioServerTransport())`

async function startBridge(servers) {
  const env = { BRIDGED_SERVERS: JSON.stringify(servers) }
  const child = spawn(process.execPath, [fileURLToPath(new URL('mcp-bridge.mjs', import.meta.url))], { env })
  onTestFinished(() => void child.kill())
  return String((await once(child.stdout, 'data'))[0]).trim()
}

async function startServers() {
  const transports = new Map()
  const http = createServer(async (request, response) => {
    if (request.headers['x-pass'] !== 'word') return response.writeHead(401).end()
    const { pathname, searchParams } = new URL(request.url, 'http://localhost')
    if (pathname === '/messages')
      return transports.get(searchParams.get('sessionId')).handlePostMessage(request, response)
    const known = transports.get(request.headers['mcp-session-id'])
    if (known) return known.handleRequest(request, response)
    const server = new McpServer({ name: 's', version: '1' })
    server.registerTool('say', {}, () => ({ content: [{ type: 'text', text: `${pathname.slice(1)} é` }] }))
    const id = `session-${transports.size}`
    const transport =
      pathname === '/sse'
        ? new SSEServerTransport('/messages', response)
        : new StreamableHTTPServerTransport({ sessionIdGenerator: () => id, enableJsonResponse: pathname === '/json' })
    transports.set(transport.sessionId ?? id, transport)
    await server.connect(transport)
    if (pathname !== '/sse') await transport.handleRequest(request, response)
  }).listen(0, '127.0.0.1')
  onTestFinished(() => void http.close().closeAllConnections())
  await once(http, 'listening')
  return `http://127.0.0.1:${http.address().port}`
}

it("offers a server of each transport to the SDK's client", async () => {
  const [base, headers] = [await startServers(), { 'x-pass': 'word' }]
  const servers = {
    stdio: { transport: 'stdio', command: process.execPath, args: ['--input-type=module', '-e', STDIO] },
    sse: { transport: 'sse', url: `${base}/sse`, headers },
    stream: { transport: 'streamable-http', url: `${base}/stream`, headers },
    json: { transport: 'http', url: `${base}/json`, headers },
  }
  const origin = await startBridge(servers)
  for (const name of Object.keys(servers)) {
    const client = new Client({ name: 'c', version: '1' })
    await client.connect(new StreamableHTTPClientTransport(new URL(`${origin}/${name}`)))
    expect((await client.listTools()).tools).toMatchObject([{ name: 'say' }])
    expect((await client.callTool({ name: 'say' })).content).toEqual([{ type: 'text', text: `${name} é` }])
    await client.close()
  }
})

it('names each server that does not start', async () => {
  const said = await startBridge({
    crashes: {
      transport: 'stdio',
      command: process.execPath,
      args: ['-e', 'console.error("no config"); process.exit(3)'],
    },
    absent: { transport: 'stdio', command: '/no/such/program', args: [] },
    locked: { transport: 'sse', url: `${await startServers()}/sse` },
  })
  expect(said).toMatch(/crashes does not start: it exited with 3\. no config.*absent.*ENOENT.*locked.*answered 401/)
})
