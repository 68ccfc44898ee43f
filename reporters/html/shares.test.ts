import fc from 'fast-check'
import { expect, it } from 'vitest'
import { PART_NAMES, scaleShares, totalOf } from './shares.ts'

it('scales to whole numbers that add up exactly, each within one of its true share', () => {
  const shares = fc.record(Object.fromEntries(PART_NAMES.map((part) => [part, fc.nat(1e6)])))
  const property = fc.property(shares, fc.nat(1e8), (weights, total) => {
    fc.pre(totalOf(weights) > 0)
    const scaled = scaleShares(weights, total)
    expect(totalOf(scaled)).toBe(total)
    for (const part of PART_NAMES) {
      expect(Number.isInteger(scaled[part])).toBe(true)
      expect(Math.abs(scaled[part] - (weights[part] * total) / totalOf(weights))).toBeLessThanOrEqual(1)
    }
  })
  fc.assert(property, { seed: 1 })
})
