import fc from 'fast-check'
import { expect, it } from 'vitest'
import { parseExact, portableJson } from './json.ts'

it.each([
  ['9007199254740991', 9007199254740991],
  ['9007199254740992', 9007199254740992n],
  ['9007199254740993', 9007199254740993n],
  ['-9007199254740993', -9007199254740993n],
  ['9007199254740993.0', 9007199254740993n],
  ['9.007199254740993e15', 9007199254740993n],
  ['1e20', 10n ** 20n],
  ['248.0', 248],
  ['1e999999999', Number.POSITIVE_INFINITY],
])('reads %s exactly', (text, value) => {
  expect(parseExact(text)).toBe(value)
})

it('does not take a large fraction for an integer', () => {
  expect(parseExact('9007199254740993.5')).toBeTypeOf('number')
})

it('keeps every integer, and agrees with JSON.parse on the rest', () => {
  const options = { seed: 6, numRuns: 300 }
  fc.assert(
    fc.property(fc.bigInt(), (n) => String(parseExact(String(n))) === String(n)),
    options,
  )
  const rounded = (value: unknown) =>
    JSON.stringify(value, (_, part) => (typeof part === 'bigint' ? Number(part) : part))
  fc.assert(
    fc.property(fc.json({ maxDepth: 5 }), (text) => rounded(parseExact(text)) === rounded(JSON.parse(text))),
    options,
  )
})

it('refuses two values for one key', () => {
  expect(() => parseExact('{"groups": 4, "groups": 5}')).toThrow(/Duplicate key/)
})

it.each([100, 200_000])('refuses nesting %i deep', (depth) => {
  expect(() => parseExact('['.repeat(depth) + ']'.repeat(depth))).toThrow('Nested more than 64 deep')
})

it('writes a bigint as digits', () => {
  expect(portableJson({ n: 9007199254740993n })).toBe('{"n":"9007199254740993"}')
})
