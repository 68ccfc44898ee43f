import { describe, expect, it } from 'vitest'
import { chunk, DONE, render, sse } from '../testing/fake-upstream.ts'
import { MODES, SCHEMA } from './testing/clients.ts'
import { eventsOf, hello, KEY, PATHS, rig } from './testing/rig.ts'

const REPLY = {
  reasoning: 'Look first.',
  text: 'Reading.',
  calls: [
    { id: 'a', name: 'read', args: { path: 'x' } },
    { id: 'b', name: 'read', args: { path: 'y' } },
  ],
}

describe.each(MODES)('$dialect, stream: $stream', (mode) => {
  it.each(['events', 'JSON'])('runs a tool loop when the upstream answers in %s', async (form) => {
    const lab = await rig((_, index) => render(index ? { text: 'Done.' } : REPLY, form === 'events'))
    const first = await lab.ask(mode, { tools: ['read'] })
    expect(first).toMatchObject(REPLY)
    expect(await lab.ask(mode, { tools: ['read'], after: first })).toMatchObject({ text: 'Done.', calls: [] })

    const call = (id, path) => ({ id, type: 'function', function: { name: 'read', arguments: `{"path":"${path}"}` } })
    expect(lab.sent().tools).toEqual([{ type: 'function', function: { name: 'read', parameters: SCHEMA } }])
    expect(lab.sent().messages).toEqual([
      { role: 'user', content: 'Hi!' },
      {
        role: 'assistant',
        content: 'Reading.',
        reasoning_content: 'Look first.',
        tool_calls: [call('a', 'x'), call('b', 'y')],
      },
      { role: 'tool', tool_call_id: 'a', content: 'ok' },
      { role: 'tool', tool_call_id: 'b', content: 'ok' },
    ])
  })

  it('pins the model and the sampling, and sends the real key', async () => {
    const lab = await rig()
    await lab.ask(mode, { maxTokens: 77, extra: { temperature: 0.9 } })
    expect(lab.sent()).toMatchObject({ model: 'lab-model', temperature: 0, top_p: 1, seed: 7, max_tokens: 77 })
    expect(lab.upstream.requests[0].headers.authorization).toBe(`Bearer ${KEY}`)
  })

  it('leaves native sampling alone', async () => {
    const lab = await rig(undefined, { sampling: 'native' })
    await lab.ask(mode, { extra: { temperature: 0.9 } })
    expect(lab.sent().temperature).toBe(0.9)
    expect(lab.sent()).not.toHaveProperty('seed')
  })
})

it("passes fields that it does not know between a chat client and the upstream, under one model's name", async () => {
  const lab = await rig(() => sse({ ...chunk({ content: 'So', citations: [1] }, 'stop'), provider: 'p' }, DONE))
  const events = eventsOf(await (await lab.post(PATHS.chat, { ...hello('chat'), safe_prompt: true })).text())
  expect(lab.sent().safe_prompt).toBe(true)
  expect(events).toMatchObject([
    { model: 'fake', provider: 'p', choices: [{ delta: { content: 'So', citations: [1] } }] },
    { model: 'fake', choices: [{ finish_reason: 'stop' }] },
  ])
})

it.each(['greedy', 'native'])('lets no chat client choose another route or a web search (%s)', async (sampling) => {
  const extra = {
    models: ['big'],
    fallbacks: ['big'],
    provider: { order: ['other'] },
    extra_body: { model: 'big' },
    service_tier: 'priority',
    plugins: [{ id: 'web' }],
    web_search_options: {},
    best_of: 5,
  }
  const lab = await rig(undefined, { sampling })
  await lab.ask(MODES[0], { extra })
  expect(Object.keys(lab.sent()).filter((field) => field in extra)).toEqual([])
  expect((await lab.rows('requests'))[0].dropped.toSorted()).toEqual(Object.keys(extra).toSorted())
})

it('gives every dialect the same reasoning settings, and leaves those of native sampling alone', async () => {
  const extras = {
    chat: { reasoning_effort: 'high', thinking: { type: 'enabled' }, chat_template_kwargs: { enable_thinking: true } },
    responses: { reasoning: { effort: 'high' } },
    messages: { thinking: { type: 'adaptive' }, output_config: { effort: 'high' } },
    gemini: { thinkingConfig: { thinkingBudget: 1000 } },
  }
  const lab = await rig()
  for (const [dialect, extra] of Object.entries(extras))
    await lab.ask({ dialect, stream: true }, { extra, maxTokens: 9 })
  const [chat, ...others] = lab.upstream.requests.map(({ body }) => body)
  expect(others).toEqual([chat, chat, chat])

  const native = await rig(undefined, { sampling: 'native' })
  await native.ask(MODES[0], { extra: extras.chat })
  expect(native.sent()).toMatchObject(extras.chat)
})
