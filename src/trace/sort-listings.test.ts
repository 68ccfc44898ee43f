import { expect, it } from 'vitest'
import { sortListings } from './sort-listings.ts'

const sorted = (value) => JSON.stringify(value, sortListings)
const skills = (...names) => names.map((name) => `  <skill>\n    <name>${name}</name>\n  </skill>`).join('\n')

it.each([
  ['quoted names', (...names) => `Pick one (${names.map((name) => `'${name}'`).join(', ')}).`],
  ['skills', (...names) => `You have:\n${skills(...names)}\nUse them.`],
  ['an enum', (...names) => ({ properties: { name: { enum: names } } })],
])('gives %s one order, and keeps what they are', (_, listing) => {
  const first = sorted(listing('bake-bread', 'cook', 'dry'))
  expect(sorted(listing('dry', 'bake-bread', 'cook'))).toBe(first)
  expect(sorted(listing('dry', 'bake-bread', 'fry'))).not.toBe(first)
  expect(sorted(listing('bake-bread', 'cook'))).not.toBe(first)
})

it.each([
  ['prose', 'Write, then read.\nAsk first.'],
  ['examples', '<example>b</example>\n<example>a</example>'],
  ['other arrays', { messages: ['b', 'a'] }],
  ['a parameter called enum', { properties: { enum: { type: 'string' } } }],
])('leaves %s in order', (_, value) => {
  expect(sorted(value)).toBe(JSON.stringify(value))
})

it('does not change its input', () => {
  const schema = { enum: ['b', 'a'] }
  sorted(schema)
  expect(schema.enum).toEqual(['b', 'a'])
})

it.each(["'a', ", "'", '<skill>', '<skill><'])('finishes on a million of %j', (unit) => {
  expect(sortListings('', `${unit.repeat(1_000_000)} ('z', 'y')`)).toMatch(/\('y', 'z'\)$/)
})
