import fc from 'fast-check'
import { expect, it } from 'vitest'
import { RequestWriter } from './request-writer.ts'

it('writes what JSON.stringify does, whatever the request before was', () => {
  const alike = fc.constantFrom(
    ...[undefined, null, 0, '0', 'é "\ud800', [], {}, ['a'], { 0: 'a' }, { a: undefined }],
    ...[{ a: 1, b: [2] }, { b: [2], a: 1 }, { a: 1, b: [3] }, JSON.parse('{"__proto__":1}')],
  )
  const value = fc.oneof(alike, fc.array(alike, { maxLength: 3 }), fc.jsonValue({ maxDepth: 2 }))
  const body = fc.dictionary(fc.constantFrom('messages', 'tools', '"', '7'), value)
  const property = fc.property(fc.array(body), (bodies) => {
    const writer = new RequestWriter()
    for (const each of bodies) expect(writer.bytesOf(each).toString()).toBe(JSON.stringify(each))
  })
  fc.assert(property, { seed: 7, numRuns: 2000 })
})
