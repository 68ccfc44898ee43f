import { afterEach, beforeEach, expect, it, vi } from 'vitest'
import { BurstJoiner } from './burst-joiner.ts'

beforeEach(() => vi.useFakeTimers())
afterEach(() => vi.useRealTimers())

function after(...pieces) {
  const written = []
  const joiner = new BurstJoiner((text) => written.push(text))
  for (const piece of pieces) joiner.add(piece)
  return { joiner, written }
}

it('writes the first piece at once, and the rest of a burst a millisecond later, though no more comes', () => {
  const { joiner, written } = after('a', 'b', 'c')
  expect(written).toEqual(['a'])
  vi.advanceTimersByTime(1)
  expect(written).toEqual(['a', 'bc'])
  vi.advanceTimersByTime(1)
  joiner.add('d')
  expect(written).toEqual(['a', 'bc', 'd'])
})

it('holds back no large piece', () => {
  expect(after('a', 'b', 'c'.repeat(20_000)).written.map(({ length }) => length)).toEqual([1, 20_001])
})

it('does not write what was taken', () => {
  const { joiner, written } = after('a', 'b')
  expect(joiner.take()).toBe('b')
  vi.runAllTimers()
  expect(written).toEqual(['a'])
})
