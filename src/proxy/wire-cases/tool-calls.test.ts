import { describe, expect, it } from 'vitest'
import { chunk, DONE, render, sse } from '../../testing/fake-upstream.ts'
import { FINISH, MODES } from '../testing/clients.ts'
import { eventsOf, hello, PATHS, rig } from '../testing/rig.ts'

const calls = (...tool_calls) => chunk({ tool_calls })
const piece = (place, name, args) => ({ ...place, function: { name, arguments: args } })
const END = [chunk({}, 'tool_calls'), DONE]
const TWO = [
  { id: 'a', name: 'read', args: { path: 'x' } },
  { id: 'b', name: 'write', args: { path: 'y' } },
]
const INTERLEAVED = [
  calls(piece({ index: 0, id: 'a' }, 'read', '')),
  calls(piece({ index: 1, id: 'b' }, 'write', '')),
  calls(piece({ index: 0 }, undefined, '{"path"')),
  calls(piece({ index: 1 }, undefined, '{"path"')),
  calls(piece({ index: 0 }, undefined, ':"x"}')),
  calls(piece({ index: 1 }, undefined, ':"y"}')),
]

describe.each(MODES)('$dialect, stream: $stream', (mode) => {
  const finish = FINISH[mode.dialect]
  const seen = async (...events) => (await rig(() => sse(...events))).ask(mode, { tools: ['read', 'write'] })

  it('keeps apart two calls whose argument fragments alternate', async () => {
    expect((await seen(...INTERLEAVED, ...END)).calls).toEqual(TWO)
  })

  it('starts a new call for a new id on a used index', async () => {
    const first = calls(piece({ index: 0, id: 'a' }, 'read', '{"path":"x"}'))
    const second = calls(piece({ index: 0, id: 'b' }, 'write', '{"path":"y"}'))
    expect((await seen(first, second, ...END)).calls).toEqual(TWO)
  })

  it('matches deltas without an index by id, or else by position', async () => {
    const reply = await seen(
      calls(piece({ id: 'a' }, 'read', '{'), piece({ id: 'b' }, 'write', '{')),
      calls(piece({ id: 'a' }, undefined, '"path":')),
      calls(piece({}, undefined, '"path":')),
      calls(piece({}, undefined, '"x"}'), piece({}, undefined, '"y"}')),
      ...END,
    )
    expect(reply.calls).toEqual(TWO)
  })

  it('mints ids that are missing or blank, and starts no call for a blank id alone', async () => {
    const reply = await seen(
      calls(piece({ index: 0 }, 'read', '{"path":')),
      calls(piece({ index: 0, id: '' }, '', '"x"}')),
      calls(piece({ index: 0, id: ' ' }, 'read', '{"path":"y"}')),
      ...END,
    )
    expect(reply.calls).toEqual([
      { id: 'call_lab_1', name: 'read', args: { path: 'x' } },
      { id: 'call_lab_2', name: 'read', args: { path: 'y' } },
    ])
  })

  it('gives a fresh id to a call whose id an earlier turn used', async () => {
    const lab = await rig(() => ({ calls: [TWO[0]] }))
    const first = await lab.ask(mode, { tools: ['read'] })
    const second = await lab.ask(mode, { tools: ['read'], after: first })
    expect([first.calls[0].id, second.calls[0].id]).toEqual(['a', 'a_2'])
  })

  it('delivers a call that comes whole in one chunk after text', async () => {
    const whole = calls(piece({ index: 0, id: 'a' }, 'read', '{"path":"x"}'))
    expect(await seen(chunk({ content: 'Let me see.' }), whole, ...END)).toMatchObject({
      text: 'Let me see.',
      calls: [TWO[0]],
    })
  })

  it('delivers empty or null arguments as {}', async () => {
    const empty = calls(piece({ index: 0, id: 'a' }, 'read', ''), piece({ index: 1, id: 'b' }, 'write', null))
    expect((await seen(empty, ...END)).calls).toEqual(TWO.map((call) => ({ ...call, args: {} })))
  })

  it('gives each reply its own id when the upstream repeats one', async () => {
    const lab = await rig()
    const [first, second] = [await lab.ask(mode), await lab.ask(mode)]
    expect(first.id).toMatch(/\w{32}$/)
    expect(second.id).not.toBe(first.id)
  })

  it.each([
    ['stop', [chunk({}, 'stop'), DONE]],
    ['[DONE] and no reason', [DONE]],
    ['a reason and no [DONE]', [chunk({}, 'tool_calls')]],
  ])('reports a tool stop for calls that end with %s', async (_, end) => {
    expect(await seen(...INTERLEAVED, ...end)).toMatchObject({ calls: TWO, finish: finish.tools })
  })

  it('reports the token limit for a reply that got no further than reasoning', async () => {
    const reply = await seen(chunk({ reasoning_content: 'Hm' }), chunk({}, 'length'), DONE)
    expect(reply).toMatchObject({ reasoning: 'Hm', text: '', finish: finish.length })
  })

  it('reports a filtered reply as one', async () => {
    expect((await seen(chunk({ content: 'So' }), chunk({}, 'content_filter'), DONE)).finish).toBe(finish.filter)
  })

  it('gives the words of a model that declines as its text', async () => {
    const reply = await seen(chunk({ refusal: 'I will ' }), chunk({ refusal: 'not.' }), chunk({}, 'stop'), DONE)
    expect(reply.text).toBe('I will not.')
  })

  it.each(['{"path":"x', ''])('reports truncation, never {}, when the cap cuts arguments at %j', async (args) => {
    const usage = { choices: [], usage: { prompt_tokens: 9, completion_tokens: 16 } }
    const lab = await rig(() => sse(calls(piece({ index: 0, id: 'a' }, 'read', args)), END[0], usage, DONE))
    const reply = await lab.ask(mode, { tools: ['read'], maxTokens: 16 })
    expect(reply.finish).toBe(finish.length)
    expect(reply.calls.map((call) => call.args)).toEqual(mode.dialect === 'chat' ? [args] : [])
    expect(await lab.rows('replies')).toMatchObject([{ at_cap: true, finish_reason: 'length' }])
  })

  it('shortens a tool name of over 64 characters the same way each time, and restores it', async () => {
    const name = `mcp__${'long_'.repeat(16)}name`
    const lab = await rig(({ body }) => ({ calls: [{ name: body.tools[0].function.name, args: {} }] }))
    const extra = {
      chat: { tool_choice: { type: 'function', function: { name } } },
      responses: { tool_choice: { type: 'function', name } },
      messages: { tool_choice: { type: 'tool', name } },
      gemini: { toolConfig: { functionCallingConfig: { mode: 'ANY', allowedFunctionNames: [name] } } },
    }[mode.dialect]
    const first = await lab.ask(mode, { tools: [name, `${name}2`] })
    const [short, other] = lab.sent().tools.map((tool) => tool.function.name)
    expect(short).toMatch(/^[\w-]{64}$/)
    expect(other).not.toBe(short)
    expect(first.calls[0].name).toBe(name)

    await lab.ask(mode, { tools: [name], after: first, extra })
    expect(lab.sent().messages[1].tool_calls[0].function.name).toBe(short)
    expect(lab.sent().tool_choice).toEqual({ type: 'function', function: { name: short } })
  })
})

describe('the order of events', () => {
  const events = async (dialect, answer) => {
    const lab = await rig(answer)
    return eventsOf(await (await lab.post(PATHS[dialect], hello(dialect))).text())
  }

  it('closes each Messages block before the next opens', async () => {
    const all = await events('messages', () => sse(chunk({ content: 'So' }), ...INTERLEAVED, ...END))
    const block = (index) => ['start', 'delta', 'stop'].map((step) => `content_block_${step} ${index}`)
    expect(all.map(({ type, index = '' }) => `${type} ${index}`.trim())).toEqual([
      'message_start',
      ...[0, 1, 2].flatMap(block),
      'message_delta',
      'message_stop',
    ])
  })

  it('gives chat clients real indexes', async () => {
    const unindexed = calls(piece({ id: 'a' }, 'read', '{}'), piece({ id: 'b' }, 'read', '{}'))
    const all = await events('chat', () => sse(unindexed, ...END))
    expect(all.flatMap(({ choices }) => choices[0].delta.tool_calls ?? [])).toMatchObject([
      { index: 0, id: 'a', type: 'function' },
      { index: 1, id: 'b', type: 'function' },
    ])
  })

  it('adds and finishes each Responses item in turn, under its own index', async () => {
    const all = await events('responses', () => render({ reasoning: 'Hm', text: 'So', calls: [TWO[0]] }, true))
    const item = (index, ...inner) => ['output_item.added', ...inner, 'output_item.done'].map((t) => `${t} ${index}`)
    const text = (part, name) => [`${part}.added`, `${name}.delta`, `${name}.done`, `${part}.done`]
    expect(all.map(({ type, output_index = '' }) => `${type.slice(9)} ${output_index}`.trim())).toEqual([
      'created',
      'in_progress',
      ...item(0, ...text('reasoning_summary_part', 'reasoning_summary_text')),
      ...item(1, ...text('content_part', 'output_text')),
      ...item(2, 'function_call_arguments.delta', 'function_call_arguments.done'),
      'completed',
    ])
    expect(all.map((event) => event.sequence_number)).toEqual([...all.keys()])
    const { output } = all.at(-1).response
    expect(all.filter((event) => event.item_id && event.item_id !== output[event.output_index].id)).toEqual([])
    expect(output[2]).toMatchObject({ type: 'function_call', status: 'completed', call_id: 'a' })
  })
})
