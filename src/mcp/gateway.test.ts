import { spawnSync } from 'node:child_process'
import { once } from 'node:events'
import { readFileSync } from 'node:fs'
import { createServer } from 'node:net'
import { join } from 'node:path'
import { expect, it, onTestFinished, vi } from 'vitest'
import { tempTree } from '../scenario/testing/temp-tree.ts'
import { startFakeUpstream } from '../testing/fake-upstream.ts'
import { readMcpRows } from './findings.ts'
import { openGateway } from './gateway.ts'
import { EVERYTHING, serveEverything, tinyServer } from './testing/everything.ts'
import { openToolbox } from './toolbox.ts'

const SECRET = 'sk-server-secret'
const { signal } = new AbortController()

async function open(addresses) {
  const traceDir = await tempTree()
  const servers = Object.entries(addresses).map(([name, address]) => ({ name, timeoutSeconds: 0, ...address }))
  const gateway = await openGateway({ servers, traceDir, secrets: [SECRET], signal })
  const listener = createServer(gateway.service.accept).listen(0, '127.0.0.1')
  await once(listener, 'listening')
  const origin = `http://127.0.0.1:${listener.address().port}`
  const attach = () => openToolbox(gateway.env(origin), signal)
  const toolbox = await attach()
  onTestFinished(async () => {
    await toolbox[Symbol.asyncDispose]()
    listener.close()
  })
  return { gateway, toolbox, attach, traceDir, origin }
}

const text = (expression) => `reply({ content: [{ type: 'text', text: String(${expression}) }] })`

it('offers a stdio and an HTTP server side by side, records their calls, and lets no secret through', async () => {
  vi.stubEnv('HARNESS_ONLY', 'yes')
  onTestFinished(() => void vi.unstubAllEnvs())
  await using web = await serveEverything(SECRET)
  const { gateway, toolbox, traceDir, origin } = await open({
    'my local': { ...EVERYTHING, env: { KEY: SECRET } },
    web: web.address,
  })

  expect(await toolbox.call('web__get-sum', { a: 2, b: 3 })).toEqual({
    text: 'The sum of 2 and 3 is 5.',
    isError: false,
  })
  const env = JSON.parse((await toolbox.call('my_local__get-env', {})).text)
  expect(env).toMatchObject({ KEY: '[redacted]', PATH: process.env.PATH })
  expect(env).not.toHaveProperty('HARNESS_ONLY')
  expect(await toolbox.call('echo', {})).toMatchObject({ isError: true, text: expect.stringContaining('web__echo') })
  expect((await toolbox.introduce()).join('\n')).toMatch(/instructions of web:.*prompts of web:.*resources of web:/s)
  expect((await fetch(`${origin}/web/mcp`, { method: 'POST' })).status).toBe(404)

  await gateway.close()
  expect(web.sessions.size).toBe(0)
  const calls = (await readMcpRows(traceDir)).filter(({ method }) => method === 'tools/call')
  expect(calls).toMatchObject([
    { server: 'web', params: { name: 'get-sum', arguments: { a: 2, b: 3 } }, result: { content: [{ type: 'text' }] } },
    { server: 'my local', params: { name: 'get-env' } },
  ])
  expect(readFileSync(join(traceDir, 'mcp.jsonl'), 'utf8')).not.toContain(SECRET)
})

it('keeps a server’s state when the agent connects again, and passes over a banner on its stdout', async () => {
  const { gateway, toolbox, attach } = await open({
    s: tinyServer(text('++count'), 'let count = 0; console.log("Hi");'),
  })
  await toolbox.call('act', {})
  await using again = await attach()
  expect((await again.call('act', {})).text).toBe('2')
  await gateway.close()
})

it('ends a server that will not stop, and what it started', async () => {
  const atStart = `process.on('SIGTERM', () => {}); const child = require('child_process').spawn('sleep', ['600']);`
  const { gateway, toolbox } = await open({ s: tinyServer(text('[process.pid, child.pid]'), atStart) })
  const { text: pids } = await toolbox.call('act', {})
  const running = () =>
    spawnSync('ps', ['-o', 'stat=', '-p', pids], { encoding: 'utf8' }).stdout.match(/^ *[^Z\s]/gm) ?? []
  expect(running()).toHaveLength(2)
  await gateway.close()
  await expect.poll(running, { timeout: 30_000 }).toEqual([])
})

it.each([
  [
    'ends',
    `console.error('lost ${SECRET}'); process.exit(7)`,
    /exited with code 7 during the task.*\nlost \[redacted\]/,
  ],
  ['floods', text('"x".repeat(11 << 20)'), /more than 10 MiB/],
])('blames a server that %s during a call', async (_, onCall, message) => {
  const { gateway, toolbox } = await open({ s: tinyServer(onCall) })
  expect((await toolbox.call('act', {})).isError).toBe(true)
  await expect(gateway.close()).rejects.toThrow(message)
})

it.each([
  [
    'exits',
    tinyServer('', `console.error('bad ${SECRET}'); process.exit(3);`),
    /code 3\. Its stderr:\nbad \[redacted\]/,
  ],
  ['is missing', { type: 'stdio', command: 'no-such; echo' }, /code 127\. Its stderr:\n.*no-such; echo/],
  ['is silent', { type: 'stdio', command: 'sleep', args: ['600'], timeoutSeconds: 0.2 }, /no answer in 0.2 s/],
])('says why a server that %s did not start', async (_, address, message) => {
  await expect(open({ s: address })).rejects.toThrow(message)
})

it('says why an HTTP server refused', async () => {
  await using web = await serveEverything(SECRET)
  await expect(open({ web: { ...web.address, headers: {} } })).rejects.toThrow(/"web" did not start.*401.*Who are you/)
})

it('keeps a server’s headers from another origin that it redirects to', async () => {
  await using other = await startFakeUpstream()
  await using web = await startFakeUpstream(() => Response.redirect(other.url, 307))
  const address = { type: 'http', url: web.url, headers: { 'X-Api-Key': SECRET } }
  await expect(open({ web: address })).rejects.toThrow(/"web" did not start.*307/)
  expect(web.requests[0].headers['x-api-key']).toBe(SECRET)
  expect(other.requests).toEqual([])
})

it('blames an HTTP server that has gone', async () => {
  const web = await serveEverything(SECRET)
  const { gateway, toolbox } = await open({ web: web.address })
  await web[Symbol.asyncDispose]()
  expect((await toolbox.call('echo', { message: 'hi' })).isError).toBe(true)
  await expect(gateway.close()).rejects.toThrow(/"web" could not be reached .* during the task/)
})

it('does not wait for an HTTP server that broke off its reply', async () => {
  await using web = await serveEverything(SECRET)
  const { gateway, toolbox } = await open({ web: web.address })
  const breakOff = (request, response) => {
    if (request.method !== 'POST') return void response.writeHead(405).end()
    response.writeHead(200, { 'content-type': 'text/event-stream' }).write(': begun\n\n', () => response.socket.end())
  }
  web.http.removeAllListeners('request').on('request', breakOff)
  expect((await toolbox.call('echo', { message: 'hi' })).isError).toBe(true)
  await expect(gateway.close()).rejects.toThrow('could not be reached')
})
