// Runs in a task's container, where no package is installed. It offers MCP servers of any transport as streamable HTTP.
import { spawn } from 'node:child_process'
import { randomUUID } from 'node:crypto'
import { once } from 'node:events'
import { createServer } from 'node:http'
import { createInterface } from 'node:readline'
import { Readable } from 'node:stream'
import { json } from 'node:stream/consumers'

const { BRIDGED_SERVERS, NODE_USE_ENV_PROXY, ...env } = process.env
const servers = JSON.parse(BRIDGED_SERVERS)
const sessions = new Map()
const linesOf = (input) => createInterface({ input, crlfDelay: Number.POSITIVE_INFINITY })

async function* eventsOf(response) {
  let event = { data: [] }
  for await (const line of linesOf(Readable.fromWeb(response.body))) {
    const [, field, value] = /^(\w*):? ?(.*)$/s.exec(line)
    if (field === 'event') event.name = value
    else if (field === 'data') event.data.push(value)
    else if (line === '') {
      if (event.data.join('')) yield { name: event.name ?? 'message', data: event.data.join('\n') }
      event = { data: [] }
    }
  }
}

async function ask(url, headers, message) {
  const post = message && { method: 'POST', body: JSON.stringify(message) }
  const usual = { accept: 'application/json, text/event-stream', 'content-type': 'application/json' }
  const response = await fetch(url, { ...post, headers: { ...usual, ...headers } })
  if (!response.ok) throw new Error(`${url} answered ${response.status}`)
  return response
}

/** Each opens a session. It hands what the server says to `receive`, and its end to `lose`. */
const TRANSPORTS = {
  stdio({ command, args }, receive, lose) {
    const child = spawn(command, args, { env })
    let said = ''
    child.stderr.on('data', (chunk) => {
      said = `${said}${chunk}`.slice(-1000)
    })
    child.on('error', lose).on('close', (code) => lose(new Error(`it exited with ${code}. ${said}`)))
    child.stdin.on('error', () => {})
    linesOf(child.stdout).on('line', receive)
    return { send: (message) => child.stdin.write(`${JSON.stringify(message)}\n`), close: () => child.kill() }
  },
  sse({ url, headers }, receive, lose) {
    const endpoint = new Promise((resolve) => {
      const listen = async () => {
        for await (const { name, data } of eventsOf(await ask(url, headers))) {
          if (name === 'endpoint') resolve(new URL(data, url))
          else receive(data)
        }
        throw new Error('its stream ended')
      }
      listen().catch(lose)
    })
    return { send: async (message) => (await ask(await endpoint, headers, message)).arrayBuffer() }
  },
  http({ url, headers }, receive) {
    const own = { ...headers }
    return {
      async send(message) {
        const response = await ask(url, own, message)
        if (response.headers.has('mcp-session-id')) own['mcp-session-id'] = response.headers.get('mcp-session-id')
        if (!response.headers.get('content-type')?.includes('event-stream')) return receive(await response.text())
        for await (const { data } of eventsOf(response)) receive(data)
      },
    }
  },
}

/** `relay(message, reply)` calls `reply(message, isLast)` with what the server says until it has answered. */
function openSession(server) {
  const waiting = new Map()
  let lost
  const deliver = (message) => {
    if (message.method) return [...waiting.values()].at(-1)?.(message, false)
    waiting.get(message.id)?.(message, true)
    waiting.delete(message.id)
  }
  const fail = (id, { message, cause }) =>
    deliver({ jsonrpc: '2.0', id, error: { code: -32603, message: `${message} ${cause?.message ?? ''}`.trim() } })
  const receive = (text) => {
    try {
      for (const message of [JSON.parse(text)].flat()) deliver(message)
    } catch {
      // Servers print other things too.
    }
  }
  const lose = (error) => {
    lost ??= error
    for (const id of [...waiting.keys()]) fail(id, lost)
  }
  const link = (TRANSPORTS[server.transport] ?? TRANSPORTS.http)(server, receive, lose)
  async function relay(message, reply) {
    if (reply) waiting.set(message.id, reply)
    try {
      if (lost) throw lost
      await link.send(message)
    } catch (error) {
      if (reply) fail(message.id, error)
    }
  }
  return { relay, close: link.close }
}

async function serve(request, response) {
  const name = request.url.split(/[/?]/)[1]
  if (!Object.hasOwn(servers, name)) return response.writeHead(404).end()
  if (request.method !== 'POST') return response.writeHead(405, { allow: 'POST' }).end()
  const message = await json(request)
  const id = message.method === 'initialize' ? randomUUID() : request.headers['mcp-session-id']
  if (message.method === 'initialize') sessions.set(id, openSession(servers[name]))
  if (!sessions.has(id)) return response.writeHead(id ? 404 : 400).end()
  if (!message.method || message.id === undefined) {
    await sessions.get(id).relay(message)
    return response.writeHead(202).end()
  }
  response.writeHead(200, { 'content-type': 'text/event-stream', 'mcp-session-id': id }).flushHeaders()
  await sessions
    .get(id)
    .relay(message, (said, isLast) => response[isLast ? 'end' : 'write'](`data: ${JSON.stringify(said)}\n\n`))
}

/** An agent goes on without a server that does not answer, and would then be blamed. */
async function greet([name, server]) {
  const session = openSession(server)
  const params = { protocolVersion: '2025-03-26', capabilities: {}, clientInfo: { name: 'agent-lab', version: '1' } }
  const { error } = await new Promise((resolve) => {
    session.relay({ jsonrpc: '2.0', id: 0, method: 'initialize', params }, (said, isLast) => isLast && resolve(said))
  })
  session.close?.()
  return error ? [`The MCP server ${name} does not start: ${error.message.replace(/\s+/g, ' ')}`] : []
}

const failures = (await Promise.all(Object.entries(servers).map(greet))).flat()
const http = createServer((request, response) => serve(request, response).catch(() => response.destroy()))
http.keepAliveTimeout = 0
await once(http.listen(0, '127.0.0.1'), 'listening')
console.log(failures.join(' ') || `http://127.0.0.1:${http.address().port}`)
