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
  const events = eventsOf(await (await lab.post(PATHS.chat, { ...hello('chat'), reasoning_effort: 'low' })).text())
  expect(lab.sent().reasoning_effort).toBe('low')
  expect(events).toMatchObject([
    { model: 'fake', provider: 'p', choices: [{ delta: { content: 'So', citations: [1] } }] },
    { model: 'fake', choices: [{ finish_reason: 'stop' }] },
  ])
})
