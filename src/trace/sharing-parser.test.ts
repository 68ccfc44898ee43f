import fc from 'fast-check'
import { expect, it } from 'vitest'
import { sharingParser } from './sharing-parser.ts'

const outcome = (parse, bytes) => {
  try {
    return JSON.stringify(parse(bytes))
  } catch {
    return 'refused'
  }
}

it('gives what JSON.parse gives, and refuses what that refuses', () => {
  const parse = sharingParser()
  const text = fc.string({ unit: fc.constantFrom(...'"\\{}[]é\n😀', 'at', '__proto__'), maxLength: 4 })
  const value = fc.oneof(text, fc.jsonValue(), fc.dictionary(text, text), fc.array(fc.dictionary(text, fc.nat())))
  const row = fc.record({
    body: fc.record({ messages: fc.array(value), other: fc.dictionary(text, value) }),
    rest: value,
  })
  fc.assert(
    fc.property(row, fc.nat(), fc.constantFrom(0, 1), (given, cut, indent) => {
      const whole = Buffer.from(JSON.stringify(given, null, indent))
      const at = cut % whole.length
      for (const bytes of [
        whole,
        whole.subarray(0, at),
        Buffer.concat([whole.subarray(0, at), whole.subarray(at + 1)]),
      ]) {
        expect(outcome(parse, bytes)).toBe(outcome((line) => JSON.parse(line.toString()), bytes))
      }
    }),
    { seed: 14, numRuns: 500 },
  )
})

it('tells apart messages whose hashes are the same', () => {
  const row = { body: { messages: ['lhbzdask', 'wcywrphm', 'lhbzdask'].map((content) => ({ content })) } }
  expect(sharingParser()(Buffer.from(JSON.stringify(row)))).toEqual(row)
})
