import fc from 'fast-check'
import { expect, it } from 'vitest'
import { ProtocolError, parseMessage, readLines } from './protocol.ts'

const FUZZ = { seed: 6, numRuns: 500 }

async function linesOf(chunks: Iterable<Buffer>) {
  const lines = []
  for await (const line of readLines(chunks)) lines.push(line)
  return lines
}

function* endless(text: string) {
  while (true) yield Buffer.from(text)
}

it('reads a BOM, CRLF, blank lines and a last line without an end', async () => {
  expect(await linesOf([Buffer.from('\uFEFF{"a":1}\r\n\r\n  \n{"b":2}')])).toEqual([
    ['{"a":1}', 1],
    ['{"b":2}', 4],
  ])
})

it.each([
  ['x'.repeat(9999), 'line 1 is over 1 MiB'],
  ['\n', 'over 5000 lines'],
  [`${'x'.repeat(99_999)}\n`, 'over 16 MiB'],
])('stops endless output: $1', async (text, message) => {
  await expect(linesOf(endless(text))).rejects.toThrow(message)
})

it.each([
  ['Starting up', 'line 3 is not JSON'],
  ['null', '"call" or "answer"'],
  ['{"type":"done"}', '"call" or "answer"'],
  ['{"type":"answer"}', 'answer: '],
  ['{"type":"call","method":"../x"}', 'method: expected the name of a method'],
  ['{"type":"call","method":"x","args":{}}', 'args'],
])('says what is wrong with %s', (line, message) => {
  expect(() => parseMessage(line, 3)).toThrow(message)
})

it('keeps null and large integers', () => {
  expect(parseMessage('{"type":"answer","answer":null}', 1)).toEqual({ type: 'answer', answer: null })
  expect(parseMessage('{"type":"answer","answer":9007199254740993}', 1)).toMatchObject({ answer: 9007199254740993n })
  expect(parseMessage('{"type":"call","method":"m","arguments":null}', 1)).toMatchObject({ arguments: null })
})

it('gives the same messages wherever the bytes are split', async () => {
  const answers = fc.array(fc.string({ unit: 'grapheme' }), { maxLength: 5 })
  await fc.assert(
    fc.asyncProperty(answers, fc.array(fc.nat(300)), async (texts, cuts) => {
      const bytes = Buffer.from(texts.map((answer) => JSON.stringify({ type: 'answer', answer })).join('\n'))
      const edges = [0, ...cuts.toSorted((a, b) => a - b)]
      const lines = await linesOf(edges.map((from, index) => bytes.subarray(from, edges[index + 1])))
      expect(lines.map((line) => parseMessage(...line))).toEqual(texts.map((answer) => ({ type: 'answer', answer })))
    }),
    FUZZ,
  )
})

it('answers any bytes with messages, or with one short line of protocol error', async () => {
  const valid = '{"type":"call","id":1,"method":"groups","arguments":{"n":[1e3,"\\u00e9",null]}}'
  const damaged = fc
    .tuple(fc.nat(valid.length), fc.nat(4), fc.string({ unit: 'binary', maxLength: 3 }))
    .map(([at, length, text]) => valid.slice(0, at) + text + valid.slice(at + length))
  const outcomes = { accepted: 0, refused: 0 }
  await fc.assert(
    fc.asyncProperty(fc.oneof(fc.uint8Array(), fc.json(), damaged), async (input) => {
      for (const line of await linesOf([Buffer.from(input as string)])) {
        try {
          parseMessage(...line)
        } catch (error) {
          expect(error).toBeInstanceOf(ProtocolError)
          expect(error.message).toMatch(/^line \d+ is not [^\p{Cc}]{1,400}$/u)
          outcomes.refused++
          continue
        }
        expect(JSON.parse(line[0]).type).toBe('call')
        outcomes.accepted++
      }
    }),
    { ...FUZZ, numRuns: 3000 },
  )
  expect(Math.min(outcomes.accepted, outcomes.refused)).toBeGreaterThan(20)
})
