import { randomUUID } from 'node:crypto'
import { once } from 'node:events'
import { createServer } from 'node:http'
import { join } from 'node:path'
import { StreamableHTTPServerTransport } from '@modelcontextprotocol/sdk/server/streamableHttp.js'
import { packageRoot } from '../../util/package-root.ts'

const dist = join(packageRoot, 'node_modules/@modelcontextprotocol/server-everything/dist')

/** `@modelcontextprotocol/server-everything` over stdio. */
export const EVERYTHING = { type: 'stdio', command: process.execPath, args: [join(dist, 'index.js'), 'stdio'] }

/** The same server over streamable HTTP. Its own launcher would listen on every interface, and asks for no token. */
export async function serveEverything(token) {
  const everything = await import(join(dist, 'server/index.js'))
  const sessions = new Map()
  const http = createServer(async (request, response) => {
    if (request.headers.authorization !== `Bearer ${token}`) return void response.writeHead(401).end('Who are you?')
    let transport = sessions.get(request.headers['mcp-session-id'])
    if (!transport) {
      const { server, cleanup } = everything.createServer()
      transport = new StreamableHTTPServerTransport({
        sessionIdGenerator: randomUUID,
        onsessioninitialized: (id) => void sessions.set(id, transport),
        onsessionclosed(id) {
          sessions.delete(id)
          cleanup(id)
        },
      })
      await server.connect(transport)
    }
    await transport.handleRequest(request, response)
  })
  await once(http.listen(0, '127.0.0.1'), 'listening')
  return {
    address: {
      type: 'http',
      url: `http://127.0.0.1:${http.address().port}/mcp`,
      headers: { Authorization: `Bearer ${token}` },
    },
    sessions,
    http,
    async [Symbol.asyncDispose]() {
      http.closeAllConnections()
      await new Promise((resolve) => http.close(resolve))
    },
  }
}

/** A stdio server of a few lines, with the tool `act`. `onCall` is source text, in which `reply(result)` answers. */
export const tinyServer = (onCall, atStart = '') => ({
  type: 'stdio',
  command: process.execPath,
  args: [
    '-e',
    `${atStart}
    require('readline').createInterface(process.stdin).on('line', (line) => {
      const { id, method, params } = JSON.parse(line)
      const reply = (result) => console.log(JSON.stringify({ jsonrpc: '2.0', id, result }))
      const serverInfo = { name: 'tiny', version: '1' }
      if (method === 'initialize') reply({ protocolVersion: params.protocolVersion, capabilities: { tools: {} }, serverInfo })
      if (method === 'tools/list') reply({ tools: [{ name: 'act', inputSchema: { type: 'object' } }] })
      if (method === 'tools/call') { ${onCall} }
    })`,
  ],
})
