import { describe, expect, it, onTestFinished } from 'vitest'
import { resolveUpstream } from '../settings/upstream.ts'
import { sse, startFakeUpstream } from '../testing/fake-upstream.ts'
import { markersIn } from '../testing/providers/messages.ts'
import { refuseIf, SEALED } from '../testing/providers/refusal.ts'
import { typeErrorsIn } from '../testing/providers/sdk-types.ts'
import { startMockProvider } from '../testing/providers/server.ts'
import { DIALECTS, FINISH, MODES } from './testing/clients.ts'
import { failure, hello, KEY, PATHS, rig } from './testing/rig.ts'
import { upstreamSource } from './upstream.ts'

const READ = [{ path: 'a "b"' }, { path: 'ü' }].map((args) => ({ name: 'read', args }))
const readsOnce = ({ messages }) =>
  messages.at(-1).role === 'tool' ? { text: 'Read it.' } : { text: 'So.', calls: READ }
const TOOLS = { tools: ['read'] }

/** The proxy in front of a strict server of one protocol. */
async function before(protocol, { think = readsOnce, check, ...options } = {}) {
  const path = protocol === 'gemini' ? '/v1beta' : '/v1'
  const mock = await startMockProvider({ protocol, path, model: 'lab-model', key: KEY, check }, think)
  onTestFinished(mock.close)
  const source = upstreamSource(resolveUpstream({ upstream: mock.url, protocol, apiKey: KEY }, () => undefined))
  return { ...(await rig(undefined, { source, ...options })), mock, sent: () => mock.accepted.at(-1).body }
}

describe.each(DIALECTS)('an upstream that speaks %s', (protocol) => {
  describe.each(MODES)('with a $dialect client, stream: $stream', (mode) => {
    it('carries a turn with two calls, their results and the reasoning, and meters both turns', async () => {
      const lab = await before(protocol, { reasoning: 'high' })
      const first = await lab.ask(mode, TOOLS)
      expect(first).toMatchObject({ text: 'So.', calls: READ, finish: FINISH[mode.dialect].tools })
      expect((await lab.ask(mode, { ...TOOLS, after: first })).text).toBe('Read it.')

      // A Responses client that is forwarded decides for itself whether the provider stores its reasoning.
      const isSealed = protocol !== 'chat' && !(protocol === 'responses' && mode.dialect === 'responses')
      expect(JSON.stringify(lab.sent()).includes(SEALED)).toBe(isSealed)
      expect(JSON.stringify(lab.sent())).toMatch(/(effort|thinkingLevel)":"high"/i)
      expect(await lab.rows('usage')).toMatchObject([1, 2].map(() => ({ quality: 'reported', completion_tokens: 30 })))
      expect(await lab.rows('replies')).toMatchObject([
        {
          text: 'So.',
          tool_calls: READ.map(({ name, args }) => ({ function: { name, arguments: JSON.stringify(args) } })),
        },
        { text: 'Read it.', finish_reason: 'stop' },
      ])
      const [, row] = await lab.rows('requests')
      expect(row).toMatchObject({ kind: 'turn', dialect: mode.dialect, protocol })
      expect(row.body.messages.map(({ role }) => role)).toEqual(['user', 'assistant', 'tool', 'tool'])
      expect(protocol === 'chat' ? row.body : JSON.parse(lab.file('req-2.txt'))).toEqual(lab.sent())
      expect(await lab.proxy.close()).toEqual({})
    })

    it('scrubs a key that the model spells out over two events', async () => {
      const think = () => ({ text: `Key ${KEY} end`, calls: [{ name: 'read', args: { path: KEY } }] })
      const lab = await before(protocol, { think })
      const seen = await lab.ask(mode, TOOLS)
      expect(seen).toMatchObject({ text: 'Key [redacted] end', calls: [{ args: { path: '[redacted]' } }] })
      await lab.proxy.close()
      expect(lab.everythingWritten()).not.toMatch(/sk-real|0123456789/)
    })

    it('holds the turn limit', async () => {
      const lab = await before(protocol, { limits: { maxTurns: 1 } })
      await lab.ask(mode, TOOLS)
      expect((await failure(lab.ask(mode, TOOLS))).status).toBe(400)
      expect((await lab.proxy.halted).kind).toBe('turns')
    })
  })
})

it("translates into requests that the official SDKs' types accept", async () => {
  const sent = []
  for (const protocol of DIALECTS) {
    const lab = await before(protocol, { reasoning: 'low' })
    for (const mode of MODES.filter(({ dialect }) => dialect !== protocol)) {
      await lab.ask(mode, { ...TOOLS, maxTokens: 2000, after: await lab.ask(mode, TOOLS) })
    }
    sent.push(...lab.mock.accepted.map(({ body }) => [protocol, body]))
  }
  expect(sent).toHaveLength(48)
  expect(typeErrorsIn(sent)).toBe('')
  const strays = DIALECTS.map((name) => [name, { ...sent.find(([protocol]) => protocol === name)[1], stray: 1 }])
  expect(typeErrorsIn(strays).match(/'"stray"' does not exist/g)).toHaveLength(4)
})

describe('a forwarded call', () => {
  const marked = { type: 'text', text: 'Rules', cache_control: { type: 'ephemeral', ttl: '1h' } }
  const own = { name: 'read', input_schema: { type: 'object' } }

  it('keeps markers, thinking, unknown fields and betas, and loses only what is pinned or hosted', async () => {
    const lab = await before('messages', { sampling: 'native' })
    const kept = {
      ...hello('messages'),
      max_tokens: 9000,
      system: [marked],
      thinking: { type: 'adaptive' },
      novel: [1],
    }
    const tools = [own, { type: 'web_search_20250305', name: 'web_search' }]
    const headers = {
      'anthropic-beta': 'novel-1',
      'anthropic-version': '2026-10-21',
      'anthropic-workspace-id': 'theirs',
    }
    const reply = await lab.post('/v1/messages?beta=true', { ...kept, tools, mcp_servers: [] }, headers)
    const events = await reply.text()
    const [{ body, headers: got, path }] = lab.mock.accepted
    expect(body).toEqual({ ...kept, tools: [own], model: 'lab-model' })
    expect(path).toBe('/v1/messages?beta=true')
    expect(got).toMatchObject({ 'anthropic-beta': 'novel-1', 'anthropic-version': '2026-10-21', 'x-api-key': KEY })
    expect(got).not.toHaveProperty('anthropic-workspace-id')
    await lab.proxy.close()
    expect(events).toBe(lab.file('resp-1.txt'))
  })

  it('keeps its thinking where that rules out a pinned temperature, and records what was pinned', async () => {
    const lab = await before('messages')
    await lab.ask({ dialect: 'messages', stream: true }, { extra: { thinking: { type: 'adaptive' } } })
    expect(lab.sent()).toMatchObject({ thinking: { type: 'adaptive' } })
    expect(await lab.rows('latency')).toMatchObject([{ pinned: [], adapted: ['temperature: refused by the upstream'] }])
  })

  it.each([
    ['responses', [{ type: 'web_search' }, { type: 'code_interpreter' }, { type: 'mcp', server_url: 'http://h' }]],
    ['gemini', [{ googleSearch: {} }, { url_context: {} }, { codeExecution: {} }]],
  ])('offers no tool that a %s provider would run', async (protocol, tools) => {
    const lab = await before(protocol)
    await (await lab.post(PATHS[protocol], { ...hello(protocol), tools })).text()
    expect(lab.sent()).not.toHaveProperty('tools')
  })
})

it.each(DIALECTS)('asks Messages for caching on behalf of a %s client, and meters it', async (dialect) => {
  const lab = await before('messages')
  await lab.ask({ dialect, stream: true })
  expect(markersIn(lab.sent())).toBe(1)
  expect(await lab.rows('usage')).toMatchObject([{ cached_tokens: 800, cache_write_tokens: 200 }])
})

describe('Claude', () => {
  const TRANSLATED = MODES.filter(({ dialect }) => dialect !== 'messages')
  const thinking = (signature) => ({ type: 'thinking', thinking: 'Hm.', signature })
  const use = (id) => ({ type: 'tool_use', id, name: 'read', input: { path: id } })
  const said = { type: 'text', text: 'So.' }

  it.each(TRANSLATED)('gets its thinking back in its place, from $dialect, stream: $stream', async (mode) => {
    const content = [thinking('1'), said, thinking('2'), use('a'), thinking('3'), thinking('4'), use('b')]
    const events = content.flatMap((content_block, index) => [
      { type: 'content_block_start', index, content_block },
      { type: 'content_block_stop', index },
    ])
    const stop = { stop_reason: 'tool_use' }
    await using upstream = await startFakeUpstream(({ body }) =>
      body.stream ? sse(...events, { type: 'message_delta', delta: stop }) : Response.json({ content, ...stop }),
    )
    const lab = await rig(undefined, { source: upstreamSource({ ...upstream, protocol: 'messages' }) })
    await lab.ask(mode, { ...TOOLS, after: await lab.ask(mode, TOOLS) })
    expect(upstream.requests[1].body.messages[1].content).toMatchObject(content)
  })

  it.each(TRANSLATED)(
    'is asked again without thinking that it refuses, from $dialect, stream: $stream',
    async (mode) => {
      const complaint = 'Invalid `signature` in `thinking` block. The block is bound to a different conversation.'
      const check = ({ body }) => refuseIf(JSON.stringify(body).includes(SEALED), complaint)
      const lab = await before('messages', { reasoning: 'high', check })
      expect((await lab.ask(mode, { ...TOOLS, after: await lab.ask(mode, TOOLS) })).text).toBe('Read it.')
      expect((await lab.rows('latency'))[1].adapted).toContain('thinking of earlier turns: left out')
    },
  )

  it.each([
    [[], undefined],
    [[{ type: 'clear_tool_uses_20250919' }], { edits: [{ type: 'clear_tool_uses_20250919' }] }],
  ])('is not told to clear thinking that is turned off, beside the edits %j', async (others, left) => {
    const lab = await before('messages', { reasoning: 'none' })
    const context_management = { edits: [{ type: 'clear_thinking_20251015', keep: 'all' }, ...others] }
    const body = { ...hello('messages'), max_tokens: 99, thinking: { type: 'adaptive' }, context_management }
    expect((await lab.post(PATHS.messages, body, { 'anthropic-beta': 'context-management' })).status).toBe(200)
    expect([lab.sent().thinking, lab.sent().context_management]).toEqual([{ type: 'disabled' }, left])
  })

  it("gets one object for the alternatives at the top of a tool's schema", async () => {
    const lab = await before('messages')
    const parameters = {
      oneOf: [
        { properties: { by: { const: 'id' }, id: { type: 'number' } }, required: ['id'] },
        { properties: { by: { const: 'name' } } },
      ],
      allOf: [{ properties: { limit: { type: 'number' } }, required: ['limit'] }],
    }
    await lab.post(PATHS.chat, {
      ...hello('chat'),
      tools: [{ type: 'function', function: { name: 'read', parameters } }],
    })
    expect(lab.sent().tools[0].input_schema).toEqual({
      type: 'object',
      properties: {
        by: { anyOf: [{ const: 'id' }, { const: 'name' }] },
        id: { type: 'number' },
        limit: { type: 'number' },
      },
      required: ['limit'],
    })
  })
})

const PIXEL = 'iVBORw0KGgo='
const PIXEL_URL = `data:image/png;base64,${PIXEL}`
const asUser = (part) => [{ role: 'user', content: [part] }]

it.each([
  [
    'chat',
    { messages: asUser({ type: 'image_url', image_url: { url: PIXEL_URL } }) },
    'messages[0].content must be a string',
  ],
  [
    'messages',
    {
      max_tokens: 99,
      messages: asUser({ type: 'image', source: { type: 'base64', media_type: 'image/png', data: PIXEL } }),
    },
    'image input is not supported',
  ],
  [
    'responses',
    { input: asUser({ type: 'input_image', image_url: PIXEL_URL }) },
    'No endpoints found that support image input',
  ],
  [
    'gemini',
    { contents: [{ role: 'user', parts: [{ inlineData: { mimeType: 'image/png', data: PIXEL } }] }] },
    'Image input is not supported for this model',
  ],
])('puts a placeholder for an image that is refused in a call forwarded to %s', async (protocol, given, complaint) => {
  const lab = await before(protocol, { check: ({ body }) => refuseIf(JSON.stringify(body).includes(PIXEL), complaint) })
  expect((await lab.post(PATHS[protocol], { ...hello(protocol), ...given })).status).toBe(200)
  expect(JSON.stringify(lab.sent())).toContain('image omitted')
})

it('does not blind a model that refuses one bad image', async () => {
  const complaint = 'You uploaded an unsupported image. Supported image formats are png and jpeg.'
  const lab = await before('responses', {
    check: ({ body }) => refuseIf(JSON.stringify(body).includes(PIXEL), complaint),
  })
  await lab.post(PATHS.responses, {
    ...hello('responses'),
    input: asUser({ type: 'input_image', image_url: PIXEL_URL }),
  })
  expect([(await lab.proxy.close()).halt.kind, lab.mock.accepted]).toEqual(['request-rejected', []])
})

it('lays the extra body over a request, and reports a refusal of it rather than dropping it', async () => {
  const lab = await before('gemini', { extraBody: { generationConfig: { topK: 20, seed: null } } })
  await lab.ask(MODES[0])
  expect(lab.sent().generationConfig).toEqual({ temperature: 0, topP: 1, topK: 20 })
  const wrong = await before('gemini', { extraBody: { top_k: 20 } })
  expect((await failure(wrong.ask(MODES[0]))).message).toMatch(/Unknown name \\?"top_k.*LAB_EXTRA_BODY/)
})
