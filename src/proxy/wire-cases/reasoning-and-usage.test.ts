import { describe, expect, it } from 'vitest'
import { chunk, DONE, FAKE_USAGE, sse } from '../../testing/fake-upstream.ts'
import { MODES } from '../testing/clients.ts'
import { eventsOf, hello, PATHS, rig } from '../testing/rig.ts'

const CALL = { id: 'a', name: 'read', args: {} }
const CALL_CHUNK = chunk({ tool_calls: [{ index: 0, id: 'a', function: { name: 'read', arguments: '{}' } }] }, 'stop')
const THINKING = { reasoning: 'Look first.', calls: [CALL] }

const WITHOUT_REASONING = {
  chat: (history) => history.map(({ reasoning_content, ...rest }) => rest),
  responses: (history) => history.filter(({ type }) => type !== 'reasoning'),
  messages: ([turn]) => [{ ...turn, content: turn.content.filter(({ type }) => type !== 'thinking') }],
  gemini: (history) => history.filter(({ parts }) => parts.some((part) => part.functionCall)).map(onlyCalls),
}
const onlyCalls = (turn) => ({ ...turn, parts: turn.parts.filter((part) => part.functionCall) })

/** Input, cached and output tokens, as the dialect counts them. */
const COUNTS = {
  chat: (usage) => [usage.prompt_tokens, usage.prompt_tokens_details?.cached_tokens ?? 0, usage.completion_tokens],
  responses: (usage) => [usage.input_tokens, usage.input_tokens_details.cached_tokens, usage.output_tokens],
  messages: (usage) => [usage.input_tokens, usage.cache_read_input_tokens, usage.output_tokens],
  gemini: (usage) => [usage.promptTokenCount, usage.cachedContentTokenCount, usage.candidatesTokenCount],
}

describe.each(MODES)('$dialect, stream: $stream', (mode) => {
  const { dialect } = mode
  const metered = async (usage) => {
    const lab = await rig(() => ({ text: 'So', usage }))
    const reply = await lab.ask(mode)
    return { usage: reply.usage, row: (await lab.rows('usage'))[0] }
  }

  it('sends returned reasoning back on the message that holds the calls', async () => {
    const first = await (await rig(() => THINKING)).ask(mode, { tools: ['read'] })
    const fresh = await rig()
    await fresh.ask(mode, { tools: ['read'], after: first })
    expect(fresh.sent().messages[1]).toMatchObject({ reasoning_content: 'Look first.', tool_calls: [{ id: 'a' }] })
  })

  it('restores reasoning that the client dropped, by call id', async () => {
    const lab = await rig(() => THINKING)
    const first = await lab.ask(mode, { tools: ['read'] })
    await lab.ask(mode, { tools: ['read'], after: { ...first, history: WITHOUT_REASONING[dialect](first.history) } })
    expect(lab.sent().messages[1].reasoning_content).toBe('Look first.')
    expect((await lab.rows('requests'))[1].dropped).toContain('reasoning: restored from an earlier reply')
  })

  it('emits reasoning once from `reasoning` and `reasoning_details`, and replays it in those fields', async () => {
    const thought = (text) => ({ reasoning: text, reasoning_details: [{ type: 'reasoning.text', index: 0, text }] })
    const lab = await rig(() => sse(chunk(thought('Look ')), chunk(thought('first.')), CALL_CHUNK, DONE))
    const first = await lab.ask(mode, { tools: ['read'] })
    expect(first.reasoning).toBe('Look first.')
    await lab.ask(mode, { tools: ['read'], after: first })
    expect(lab.sent().messages[1]).toMatchObject(thought('Look first.'))
    expect(lab.sent().messages[1]).not.toHaveProperty('reasoning_content')
  })

  it('reads reasoning that is only in `reasoning_details`', async () => {
    const reasoning_details = [{ type: 'reasoning.text', text: 'Hm' }]
    const lab = await rig(() => sse(chunk({ reasoning_details }), CALL_CHUNK, DONE))
    const first = await lab.ask(mode, { tools: ['read'] })
    expect(first.reasoning).toBe('Hm')
    await lab.ask(mode, { tools: ['read'], after: first })
    expect(lab.sent().messages[1].reasoning_details).toEqual(reasoning_details)
  })

  const early = { prompt_tokens: 100, completion_tokens: 1 }
  const [text, stop] = [chunk({ content: 'So' }), chunk({}, 'stop')]
  it.each([
    ['after the finish chunk', [text, stop, { choices: [], usage: FAKE_USAGE }]],
    ['on the finish chunk', [text, { ...stop, usage: FAKE_USAGE }]],
    [
      'on every chunk',
      [
        { ...text, usage: early },
        { ...chunk({}), usage: early },
        { ...stop, usage: FAKE_USAGE },
      ],
    ],
  ])('keeps the last usage, unsummed, when it comes %s', async (_, events) => {
    const lab = await rig(() => sse(...events, DONE))
    expect(COUNTS[dialect]((await lab.ask(mode)).usage)).toEqual([100, 0, 30])
    expect(await lab.rows('usage')).toMatchObject([{ quality: 'reported', ...FAKE_USAGE }])
  })

  it.each([
    [70, 10, 20],
    [95, 10, 0],
  ])('takes %i cache reads and %i writes out of the input only for Messages', async (read, written, plain) => {
    const prompt_tokens_details = { cached_tokens: read, cache_write_tokens: written }
    const { usage, row } = await metered({ ...FAKE_USAGE, prompt_tokens_details })
    expect(COUNTS[dialect](usage)).toEqual([dialect === 'messages' ? plain : 100, read, 30])
    expect(row).toMatchObject({ prompt_tokens: 100, cached_tokens: read, cache_write_tokens: written })
  })

  it.each([{}, { prompt_tokens_details: { cached_tokens: 80 } }])(
    'counts cache hits once and misses as plain input, beside %j',
    async (details) => {
      const hits = { prompt_cache_hit_tokens: 80, prompt_cache_miss_tokens: 20 }
      const { usage, row } = await metered({ ...FAKE_USAGE, ...hits, ...details })
      expect(COUNTS[dialect](usage)).toEqual([dialect === 'messages' ? 20 : 100, 80, 30])
      expect(row).toMatchObject({ prompt_tokens: 100, cached_tokens: 80, cache_write_tokens: 0 })
    },
  )

  it.each([
    ['inside the completion', { completion_tokens: 30, completion_tokens_details: { reasoning_tokens: 10 } }],
    ['only in the total', { completion_tokens: 20 }],
  ])('counts thoughts as output when the upstream has them %s', async (_, counts) => {
    const { usage, row } = await metered({ ...FAKE_USAGE, ...counts })
    expect(row).toMatchObject({ ...FAKE_USAGE, reasoning_tokens: 10 })
    expect(usage).toMatchObject(
      {
        chat: { ...FAKE_USAGE, completion_tokens_details: { reasoning_tokens: 10 } },
        responses: { output_tokens: 30, output_tokens_details: { reasoning_tokens: 10 }, total_tokens: 130 },
        messages: { input_tokens: 100, output_tokens: 30 },
        gemini: { promptTokenCount: 100, candidatesTokenCount: 20, thoughtsTokenCount: 10, totalTokenCount: 130 },
      }[dialect],
    )
  })

  it('counts the cache as input when the upstream has it only in the total', async () => {
    const cache = { cache_read_input_tokens: 70, cache_creation_input_tokens: 10 }
    const { usage, row } = await metered({ ...FAKE_USAGE, prompt_tokens: 20, ...cache })
    expect(row).toMatchObject({ ...FAKE_USAGE, cached_tokens: 70, cache_write_tokens: 10, reasoning_tokens: 0 })
    expect(COUNTS[dialect](usage)).toEqual([dialect === 'messages' ? 20 : 100, 70, 30])
  })

  it('records missing usage as unknown, not as zero', async () => {
    expect((await metered(null)).row).toEqual({ seq: 1, ts: expect.any(String), status: 200, quality: 'unknown' })
  })
})

it('reads reasoning that a Responses client returns only in its opaque form', async () => {
  const mode = { dialect: 'responses', stream: true }
  const first = await (await rig(() => THINKING)).ask(mode, { tools: ['read'] })
  const history = first.history.map((item) => (item.type === 'reasoning' ? { ...item, summary: [] } : item))
  const fresh = await rig()
  await fresh.ask(mode, { tools: ['read'], after: { ...first, history } })
  expect(fresh.sent().messages[1].reasoning_content).toBe('Look first.')
})

it.each(Object.keys(PATHS))('asks for usage on behalf of a streaming %s client that did not', async (dialect) => {
  const lab = await rig()
  const events = eventsOf(await (await lab.post(PATHS[dialect], hello(dialect))).text())
  expect(lab.sent().stream_options).toEqual({ include_usage: true })
  expect(await lab.rows('usage')).toMatchObject([FAKE_USAGE])
  if (dialect === 'chat') expect(events.filter((event) => event.usage || !event.choices.length)).toEqual([])
})
