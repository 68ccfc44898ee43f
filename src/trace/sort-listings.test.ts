import { expect, it } from 'vitest'
import { sortListings } from './sort-listings.ts'

const sorted = (value) => JSON.stringify(value, sortListings)
const skills = (...names) => names.map((name) => `  <skill>\n    <name>${name}</name>\n  </skill>`).join('\n')
const tool = (description, names) => ({
  function: { description, parameters: { properties: { name: { enum: names } } } },
})

it.each([
  ['skills', (...names) => `You have:\n${skills(...names)}\nUse them.`],
  ['an enum', (...names) => tool(undefined, names)],
  ['an enum and its copy', (...names) => tool(`It's one of ${names.map((name) => `'${name}'`).join(', ')}.`, names)],
])('gives %s one order, and keeps what they are', (_, listing) => {
  const first = sorted(listing('bake bread', 'sauté', 'dry'))
  expect(sorted(listing('dry', 'bake bread', 'sauté'))).toBe(first)
  expect(sorted(listing('dry', 'bake bread', 'fry'))).not.toBe(first)
  expect(sorted(listing('bake bread', 'sauté'))).not.toBe(first)
})

it.each([
  ['prose', 'Write, then read.\nAsk first.'],
  ['quoted names in a prompt', "Run in this order: 'test', 'commit'."],
  ['quoted names that are no enum', tool("Tries 'network', 'cache'.", ['get', 'put'])],
  ['skills with words between them', 'Always use <skill>b</skill>. Never use <skill>a</skill>.'],
  ['examples', '<example>b</example>\n<example>a</example>'],
  ['other arrays', { messages: ['b', 'a'] }],
  ['an enum that is not of names', tool('Picks.', ['b', { toString: 1 }, 'a'])],
  ['a parameter called enum', { function: { parameters: { properties: { enum: { type: 'string' } } } } }],
])('leaves %s in order', (_, value) => {
  expect(sorted(value)).toBe(JSON.stringify(value))
})

it('does not change its input', () => {
  const given = tool("'b', 'a'", ['b', 'a'])
  sorted(given)
  expect(given).toEqual(tool("'b', 'a'", ['b', 'a']))
})

it.each(["'a', ", "'", '<skill>', '<skill><', '<skill></skill>'])('finishes on a million of %j', (unit) => {
  const { description } = JSON.parse(sorted(tool(`${unit.repeat(1_000_000)}\n('z', 'y')`, ['z', 'y']))).function
  expect(description.slice(-10)).toBe("('y', 'z')")
})
