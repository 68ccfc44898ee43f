import { sum } from '../../src/results/collections.ts'

export const PARTS = {
  system: 'System prompt',
  schemas: 'Tool schemas',
  history: 'History',
  output: 'Tool output',
  completion: 'Completion',
  untraced: 'Not traced',
}

export type Part = keyof typeof PARTS

/** Tokens by what they were spent on. */
export type Shares = Record<Part, number>

export const PART_NAMES = Object.keys(PARTS) as Part[]

export function sharesFrom(value: (part: Part) => number): Shares {
  return Object.fromEntries(PART_NAMES.map((part) => [part, value(part)])) as Shares
}

export function totalOf(shares: Shares): number {
  return sum(PART_NAMES, (part) => shares[part])
}

export function addShares(all: readonly Shares[]): Shares {
  return sharesFrom((part) => sum(all, (shares) => shares[part]))
}

/** Whole numbers in the proportions of `weights` that add up to exactly `total`. */
export function scaleShares(weights: Shares, total: number): Shares {
  const whole = totalOf(weights)
  if (whole === 0) return { ...weights, untraced: total }
  let weighed = 0
  let given = 0
  return sharesFrom((part) => {
    weighed += weights[part]
    const share = Math.round((weighed / whole) * total) - given
    given += share
    return share
  })
}
