import { expect, it } from 'vitest'
import * as z from 'zod'
import { instanceOf } from './instance.ts'
import { type Schema, simplify } from './json-schema.ts'

const point = z.object({ x: z.number().gt(0).lt(1), y: z.int().min(10).multipleOf(7), z: z.int().negative() })
const tree = z.object({
  name: z.string(),
  get children() {
    return z.array(tree)
  },
})

it.each<[string, z.ZodType]>([
  ['numbers within bounds', point],
  [
    'strings within bounds',
    z.tuple([z.string().min(30), z.string().max(2), z.iso.date(), z.url(), z.uuid(), z.email()]),
  ],
  ['references', z.object({ from: point, to: point, via: z.array(point).min(2) })],
  ['recursion', tree],
  ['choices', z.object({ a: z.union([z.null(), point]), b: z.union([z.literal(3), z.literal('x')]), c: z.null() })],
  ['intersections', z.intersection(z.looseObject({ a: z.boolean() }), z.looseObject({ b: z.enum(['p', 'q']) }))],
])('makes a valid instance for %s', (_, schema) => {
  const instance = instanceOf(simplify(z.toJSONSchema(schema, { reused: 'ref' }) as Schema), 'text')
  expect(schema.safeParse(instance).error).toBeUndefined()
})

it('reads type names in upper case', () => {
  const schema = { type: 'OBJECT', properties: { score: { type: 'INTEGER' } }, required: ['score'] }
  expect(instanceOf(simplify(schema), 'text')).toEqual({ score: 1 })
})

it('is quick on a schema that refers to itself many times', () => {
  const properties = Object.fromEntries([...'abcdefghijkl'].map((name) => [name, { $ref: '#' }]))
  expect(instanceOf(simplify({ type: 'object', properties }), 'text')).toEqual({})
})
