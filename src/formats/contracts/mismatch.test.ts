import { expect, it } from 'vitest'
import { mismatch } from './mismatch.ts'

const BIG = 9007199254740993n

it.each([
  [
    { a: 1, b: [null, 'x'] },
    { b: [null, 'x'], a: 1 },
  ],
  [BIG, BIG],
  [BIG, '9007199254740993'],
  [5n, 5],
  [{ share: expect.closeTo(138 / 248, 3) }, { share: 0.5565 }],
  [
    [/^a/g, /^a/g],
    ['ab', 'ac'],
  ],
])('takes $1 for $0', (expected, actual) => {
  expect(mismatch(expected, actual)).toBeUndefined()
})

it.each([
  [{ a: { b: [1, 2] } }, { a: { b: [1, 3] } }, 'a.b[1]: expected 2, received 3'],
  [{ n: null }, { n: 0 }, 'n: expected null, received 0'],
  [{ n: null }, {}, 'n: expected null, received nothing'],
  [{ n: 5 }, { n: '5' }, "n: expected 5, received '5'"],
  [{ n: 5 }, { n: 5, or: 4 }, "expected no other keys, received 'or'"],
  [{ n: 5 }, Object.create({ n: 5 }), 'n: expected 5, received nothing'],
  [[1], [1, 1], 'expected 1 items, received 2'],
  [{}, [], 'expected {}, received []'],
  [BIG, BIG - 1n, 'expected 9007199254740993, received 9007199254740992'],
  [2n ** 53n, 2 ** 53, 'expected 9007199254740992, received 9007199254740992'],
  [/a/, {}, 'expected /a/, received {}'],
])('names the difference: $2', (expected, actual, message) => {
  expect(mismatch(expected, actual)).toBe(message)
})

it('lets a partial match have further keys, but not further items', () => {
  expect(mismatch({ rows: [{ id: 1 }] }, { rows: [{ id: 1, x: 2 }], y: 3 }, true)).toBeUndefined()
  expect(mismatch({ rows: [] }, { rows: [1] }, true)).toBe('rows: expected 0 items, received 1')
})
