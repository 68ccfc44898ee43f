import { expect, it, vi } from 'vitest'
import { startFakeUpstream } from '../testing/fake-upstream.ts'
import { upstreamSource } from './upstream.ts'

it('waits past 300 s for the headers of a slow upstream, and gives up at 600 s', async () => {
  vi.useFakeTimers({ toFake: ['setTimeout', 'clearTimeout'] })
  const held = []
  await using upstream = await startFakeUpstream(() => (response) => held.push(response))
  const ask = async () => {
    const call = { kind: 'turn', bytes: () => Buffer.from('{}'), signal: new AbortController().signal }
    const waiting = held.length
    const outcome = upstreamSource(upstream)
      .complete({ model: 'm', messages: [] }, call)
      .catch((error) => error)
    while (held.length === waiting) await new Promise(setImmediate)
    return { outcome }
  }
  const [slow, silent] = [await ask(), await ask()]
  vi.advanceTimersByTime(590_000)
  held[0].end()
  expect(await slow.outcome).toMatchObject({ status: 200 })
  vi.advanceTimersByTime(20_000)
  expect(await silent.outcome).toMatchObject({ kind: 'upstream-error', message: expect.stringContaining('600 s') })
  vi.useRealTimers()
})
