import { expect, it } from 'vitest'
import * as z from 'zod'
import { defineContract } from './define.ts'
import { defineService } from './service.ts'
import { counter } from './testing/counter.ts'

const sound = { answer: { n: 1 }, evidence: [{ method: 'read' }], service: counter }

it.each([
  [{ answer: undefined }, 'field "answer"'],
  [{ answer: { n: 2 ** 53 } }, 'Write it as a bigint'],
  [{ answer: { n: undefined } }, 'Write null'],
  [{ evidence: [] }, 'could never fail'],
  [{ evidence: [[]] }, 'field "evidence.0"'],
  [{ evidence: [{ method: 'read', results: {} }] }, 'field "evidence.0"'],
  [{ evidence: [{ method: 'reed' }] }, 'Did you mean "read"?'],
  [{ protect: ['../secret'] }, 'inside the work tree'],
  [{ protect: 'data.csv' }, 'field "protect"'],
  [{ grants: ['Edits'] }, 'lower case'],
  [{ grants: ['edits'], withhold: ['edits'] }, 'also in "grants"'],
  [{ reviews: [{ method: 'read', arguments: {}, decision: 'accept' }] }, 'not a method with "change"'],
  [{ reviews: [{ method: 'set', arguments: { value: 'x' }, decision: 'accept' }] }, 'the review of set: field "value"'],
  [{ reviews: [{ file: 'a.txt', decision: 'approve' }] }, '"accept" or "reject"'],
  [{ service: { methods: { read: { description: '', input: z.object({}) } } } }, 'either run or change'],
  [{ check: () => {} }, 'field "check"'],
])('refuses a mistake, naming the field or the fix: $1', (mistake, message) => {
  expect(() => defineContract({ ...sound, ...mistake } as never)).toThrow(message)
})

it.each(['undo', 'two words'])('refuses a method called %s', (name) => {
  const method = { description: '', input: z.object({}), run: () => 1 }
  expect(() => defineService({ methods: { [name]: method } })).toThrow(`A method cannot be called "${name}"`)
})
