import fc from 'fast-check'
import { expect, it } from 'vitest'
import { translatePattern } from './python-regex.ts'

function search(pattern, text) {
  const { source, flags } = translatePattern(pattern)
  return new RegExp(source, flags).test(text)
}

it.each([
  ['(?i)paris', 'in PARIS', 'in Pari'],
  ['(?s)a.b', 'a\nb', 'ab'],
  ['a.b', 'a\rb', 'a\nb'],
  ['(?m)^b$', 'a\nb\nc', 'a\rb\rc'],
  ['done$', 'done\n', 'done\n\n'],
  ['\\Aa\\Z', 'a', 'a\n'],
  ['(?x) a \\  b # note', 'a b', 'ab'],
  ['(?s:a.)b.', 'a\nbc', 'a\nb\n'],
  ['(?P<w>\\w+) (?P=w)', 'né né', 'a b'],
  ['(a)\\1', 'aa', 'ab'],
  ['^\\d$', '٣', 'x'],
  ['(?a)^\\w$', 'e', 'é'],
  ['\\bcaf\\b', 'caf!', 'café'],
  ['^a{,2}$', 'aa', 'aaa'],
  ['{"a": 1}', '{"a": 1}', '"a": 1'],
  ['\\-\\_\\"\\#', '-_"#', '-'],
  ['[]a]', ']', 'b'],
  ['[\\w-]', '-', '+'],
  ['[^\\W\\d]', 'é', '1'],
  ['\\x41\\101\\u00e9\\U0001F600', 'AAé😀', 'AA'],
  ['a(?#note)b', 'ab', 'anoteb'],
])('reads %s as Python does', (pattern, found, missed) => {
  expect([search(pattern, found), search(pattern, missed)]).toEqual([true, false])
})

it.each(['(?>a)', 'a*+', '(a)?(?(1)b)', 'a(?i:b)', '\\N{DASH}', '\\q', '[a', '(a', '*a', 'a\\'])(
  'refuses %s',
  (pattern) => {
    expect(() => translatePattern(pattern)).toThrow(/JavaScript|Python|never closed|unterminated|nothing to repeat/)
  },
)

it('matches exactly the text that a pattern spells out, in any of Python’s escapes', () => {
  const hex = (character, digits) => character.codePointAt(0).toString(16).padStart(digits, '0')
  const spellings = [
    (character) => (/[a-z\d]/i.test(character) ? character : `\\${character}`),
    (character) => `\\U${hex(character, 8)}`,
    (character) => `[${/[a-z\d]/i.test(character) ? '' : '\\'}${character}]`,
    (character) => (character < '\x80' ? `\\x${hex(character, 2)}` : character),
  ]
  const character = fc.string({
    unit: fc.oneof(fc.constantFrom(...'\n\t\\]^-é😀'), fc.string({ minLength: 1, maxLength: 1 })),
    minLength: 1,
    maxLength: 1,
  })
  const property = fc.property(
    fc.array(fc.tuple(character, fc.constantFrom(...spellings)), { minLength: 1 }),
    (parts) => {
      const pattern = `\\A${parts.map(([each, spell]) => spell(each)).join('')}\\Z`
      const text = parts.map(([each]) => each).join('')
      expect([search(pattern, text), search(pattern, `§${text.slice(1)}`)]).toEqual([true, false])
    },
  )
  fc.assert(property, { seed: 6, numRuns: 500 })
})

it('agrees with JavaScript on the syntax that the two share', () => {
  const token = fc.constantFrom(
    ...'ab1 .*+?|()^',
    '(?:',
    '(?=a)',
    '(?<!b)',
    '[ab]',
    '[^a-c]',
    '\\d',
    '\\W',
    '\\s',
    '{1,2}',
  )
  const text = fc.string({ unit: fc.constantFrom(...'abc1 -') })
  const valid = (pattern) => {
    try {
      return Boolean(new RegExp(pattern, 'u'))
    } catch {
      return false
    }
  }
  const property = fc.property(fc.string({ unit: token, maxLength: 6 }).filter(valid), text, (pattern, subject) => {
    expect(search(pattern, subject)).toBe(new RegExp(pattern, 'u').test(subject))
  })
  fc.assert(property, { seed: 6, numRuns: 1000 })
})
