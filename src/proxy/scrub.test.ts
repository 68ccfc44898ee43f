import fc from 'fast-check'
import { expect, it } from 'vitest'
import { Scrubber, scrubText } from './scrub.ts'

it('scrubs a key as text, JSON and URLs spell it', () => {
  expect(scrubText('a/b"c+12345 a/b\\"c+12345 a\\/b\\"c+12345 a%2Fb%22c%2B12345', ['a/b"c+12345'])).toBe(
    Array(4).fill('[redacted]').join(' '),
  )
})

it('leaves placeholder keys alone', () => {
  expect(scrubText('ollama runs x', ['ollama', 'x'])).toBe('ollama runs x')
})

it('gives the same text in pieces as whole', () => {
  const secrets = ['abababab', 'abababab-c', 'bbbbaaaab']
  const pieces = fc.array(fc.string({ unit: fc.constantFrom('a', 'b', 'ab', 'abab', 'bbbb', '-c', ' ') }))
  const same = fc.property(pieces, (given) => {
    const scrubber = new Scrubber(secrets)
    const streamed = given.map((piece) => scrubber.push(piece)).join('') + scrubber.flush()
    expect(streamed).toBe(scrubText(given.join(''), secrets))
    for (const secret of secrets) expect(streamed).not.toContain(secret)
  })
  fc.assert(same, { seed: 7, numRuns: 1000 })
})
