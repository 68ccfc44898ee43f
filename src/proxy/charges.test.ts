import { describe, expect, it } from 'vitest'
import { chunk, DONE, FAKE_USAGE, sse, sseText } from '../testing/fake-upstream.ts'
import { gate, hello, PATHS, pieceSource, rig } from './testing/rig.ts'

const SAID = chunk({ content: 'So' }, 'stop')
const COUNTED = { ...SAID, usage: FAKE_USAGE }
const usageOf = (usage) => ({ choices: [], usage })

/** What one call took from the budget, and what the trace says that it cost. */
async function paidFor(answer, options = {}) {
  const budget = { limitUsd: 10_000, spentUsd: 0 }
  const lab = await rig(() => answer, { budget, ...options })
  await (await lab.post(PATHS.chat, hello('chat'))).text()
  await expect.poll(() => lab.rowsNow('usage'), { timeout: 60_000 }).toHaveLength(1)
  return [budget.spentUsd, lab.rowsNow('usage')[0].cost_usd]
}

describe('a charge', () => {
  it.each([
    ['later counts leave out', [{ ...SAID, usage: { ...FAKE_USAGE, cost: 0.5 } }, usageOf(FAKE_USAGE), DONE]],
    ['follows the counts', [COUNTED, usageOf({ cost: 0.5 }), DONE]],
    ['comes with counts of zero', [COUNTED, usageOf({ prompt_tokens: 0, completion_tokens: 0, cost: 0.5 }), DONE]],
    ['has no counts at all', [SAID, usageOf({ cost: 0.5 }), DONE]],
    ['stands beside the usage', [{ ...COUNTED, cost: '0.5' }, DONE]],
    ['follows the end', [COUNTED, DONE, { choices: [], cost: '0.5' }]],
    ['is followed by a zero', [COUNTED, { choices: [], cost: 0.5 }, DONE, { choices: [], cost: '0' }]],
  ])('is paid and recorded when it %s', async (_, events) => {
    expect(await paidFor(sse(...events))).toEqual([0.5, 0.5])
  })

  it('is read beside the usage of a whole reply', async () => {
    const choices = [{ message: { content: 'So' }, finish_reason: 'stop' }]
    expect(await paidFor(Response.json({ choices, usage: FAKE_USAGE, cost: '0.5' }))).toEqual([0.5, 0.5])
  })

  it.each([
    ['messages', { content: [{ type: 'text', text: 'So' }], stop_reason: 'end_turn' }, { type: 'message_stop' }],
    ['responses', { type: 'response.output_text.delta', delta: 'So' }, { type: 'response.completed' }],
  ])('is read from a ping that comes some time after the end of %s', async (protocol, ...events) => {
    const source = pieceSource(async function* () {
      yield Buffer.from(sseText(...events))
      await new Promise((resolve) => setTimeout(resolve, 20))
      yield Buffer.from(sseText('event: ping\n', { type: 'ping', cost: '0.5' }))
    })
    expect(await paidFor(undefined, { source: { ...source, protocol } })).toEqual([0.5, 0.5])
  })

  it('is waited for when the agent leaves after its last call', async () => {
    const left = gate()
    const lab = await rig(() => async (response) => {
      response.write(sseText(COUNTED, DONE))
      await left.opened
      response.end(sseText({ choices: [], cost: '0.5' }))
    })
    await (await lab.post(PATHS.chat, hello('chat'))).text()
    const rows = lab.rows('usage')
    left.open()
    expect(await rows).toMatchObject([{ cost_usd: 0.5 }])
  })

  it('of zero after the end leaves the listed price', async () => {
    const price = ({ costUsd }) => costUsd ?? 2
    expect(await paidFor(sse(COUNTED, DONE, { choices: [], cost: '0' }), { price })).toEqual([2, undefined])
  })
})

it('pays for the output that came after the last counts of a broken reply', async () => {
  const first = { ...chunk({}), usage: { prompt_tokens: 100, completion_tokens: 0 } }
  const [spent] = await paidFor(sse(first, chunk({ content: 'x'.repeat(400) })), {
    price: ({ completion }) => completion,
  })
  expect(spent).toBe(100)
})
