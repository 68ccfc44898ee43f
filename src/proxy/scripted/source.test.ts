import OpenAI from 'openai'
import { beforeEach, expect, it, vi } from 'vitest'
import { estimateRequest } from '../../trace/estimate-tokens.ts'
import { offload } from '../../util/offload.ts'
import { scriptedSource } from './source.ts'
import { scriptOf } from './testing/work-tree.ts'

vi.mock(import('../../util/offload.ts'), { spy: true })
beforeEach(() => void vi.mocked(offload).mockClear())

const parameters = { type: 'object', properties: { command: { type: 'string' } }, required: ['command'] }
const tools = [{ type: 'function' as const, function: { name: 'bash', parameters } }]
const request = { model: 'm', messages: [{ role: 'user' as const, content: 'Do it.' }] }

function clientFor(commands: string[]) {
  const source = scriptedSource(scriptOf(commands), { shell: [], plan: [], subagent: [] })
  const client = (kind: 'turn' | 'side') => {
    const fetch = async (_: unknown, init?: RequestInit) => {
      const reply = await source.complete(JSON.parse(String(init?.body)), {
        kind,
        signal: new AbortController().signal,
      })
      const chunks = []
      for await (const chunk of reply.body) chunks.push(chunk)
      return new Response(Buffer.concat(chunks), reply)
    }
    return new OpenAI({ apiKey: 'dummy', baseURL: 'http://127.0.0.1/v1', fetch }).chat.completions
  }
  return { turn: client('turn'), side: client('side') }
}

it('gives the official client the same call and usage, streamed or not', async () => {
  const whole = await clientFor(['ls']).turn.create({ ...request, tools })
  const streamed = await clientFor(['ls'])
    .turn.stream({ ...request, tools })
    .finalChatCompletion()
  expect(whole.choices[0]).toMatchObject({
    finish_reason: 'tool_calls',
    message: { tool_calls: [{ function: { name: 'bash', arguments: expect.stringContaining("bash -c 'ls'") } }] },
  })
  expect(streamed.choices).toMatchObject(whole.choices)
  expect(streamed.usage).toEqual(whole.usage)
  expect(whole.usage?.prompt_tokens).toBe(estimateRequest({ ...request, tools }))
  expect(offload).toHaveBeenCalledTimes(2)
})

it('answers a few words without the pool', async () => {
  const reply = await clientFor([]).turn.stream(request).finalChatCompletion()
  expect(reply.choices[0]).toMatchObject({ finish_reason: 'stop', message: { content: '[]' } })
  expect(Math.abs((reply.usage?.prompt_tokens ?? 0) - estimateRequest(request))).toBeLessThanOrEqual(2)
  expect(offload).not.toHaveBeenCalled()
})

it('answers side calls in the form that they ask for, and keeps its place', async () => {
  const { turn, side } = clientFor(['ls'])
  const schema = { type: 'object', properties: { score: { type: 'integer', minimum: 5 } }, required: ['score'] }
  const answer = async (more: object) => (await side.create({ ...request, ...more })).choices[0]?.message
  expect(await answer({})).toMatchObject({ content: 'Scripted run' })
  expect(await answer({ response_format: { type: 'json_object' } })).toMatchObject({ content: '{}' })
  const response_format = { type: 'json_schema', json_schema: { name: 'route', schema } }
  expect(await answer({ response_format })).toMatchObject({ content: '{"score":5}' })
  expect((await turn.create({ ...request, tools })).choices[0]?.finish_reason).toBe('tool_calls')
})
