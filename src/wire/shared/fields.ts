import * as z from 'zod'
import { type Fields, present } from '../json.ts'

/** Anything with a `type`; the translator checks the rest once it knows the type. */
export const typed = z.looseObject({ type: z.string() })
export const anyObject = z.looseObject({})

/** Lists the fields that a translator did not take. */
export function dropFields(rest: Fields, dropped: Set<string>, prefix = ''): void {
  for (const field in rest) if (rest[field] != null) dropped.add(prefix + field)
}

export function jsonSchemaFormat(schema: unknown, name = 'response', strict?: unknown): Fields {
  return { type: 'json_schema', json_schema: present({ name, schema, strict }) }
}

export function namedChoice(name: string): Fields {
  return { type: 'function', function: { name } }
}
