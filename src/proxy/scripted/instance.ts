import type { Schema } from './json-schema.ts'

const FORMATS: Record<string, string> = {
  date: '2000-01-01',
  'date-time': '2000-01-01T00:00:00Z',
  time: '00:00:00Z',
  email: 'scripted@example.com',
  uri: 'https://example.com/',
  uuid: '00000000-0000-4000-8000-000000000000',
}

function numberFor(schema: Schema): number {
  const { minimum = -Infinity, maximum = Infinity, exclusiveMinimum = -Infinity, exclusiveMaximum = Infinity } = schema
  const unit = schema.multipleOf ?? 1
  const lowest = Math.max(Math.ceil(minimum / unit), Math.floor(exclusiveMinimum / unit) + 1)
  const highest = Math.min(Math.floor(maximum / unit), Math.ceil(exclusiveMaximum / unit) - 1)
  if (lowest <= highest) return Math.min(Math.max(1, lowest), highest) * unit
  return (Math.max(minimum, exclusiveMinimum) + Math.min(maximum, exclusiveMaximum)) / 2
}

/** `outer` holds the schemas on the way here: one that requires itself ends in null. */
function valueFor(schema: Schema, text: string, outer: Schema[]): unknown {
  if ('const' in schema) return schema.const
  if (schema.enum) return schema.enum[0]
  const inner = (each: Schema = {}): unknown => (outer.includes(each) ? null : valueFor(each, text, [...outer, each]))
  switch (schema.type) {
    case 'object':
      return Object.fromEntries((schema.required ?? []).map((name) => [name, inner(schema.properties?.[name])]))
    case 'array': {
      const { prefixItems = [], items, minItems = 0 } = schema
      const length = Math.max(minItems, prefixItems.length)
      return Array.from({ length }, (_, index) => inner(prefixItems[index] ?? items))
    }
    case 'integer':
    case 'number':
      return numberFor(schema)
    case 'boolean':
      return false
    case 'null':
      return null
    default:
      return FORMATS[schema.format ?? ''] ?? text.slice(0, schema.maxLength).padEnd(schema.minLength ?? 0, '.')
  }
}

/** A plain value that satisfies a simplified schema, `pattern` aside. Strings are made from `text`. */
export function instanceOf(schema: Schema, text: string): unknown {
  return valueFor(schema, text, [schema])
}

/** An object with the given fields, and a plain value for every other field that the schema requires. */
export function objectFor(schema: Schema, text: string, given: Record<string, unknown> = {}): Record<string, unknown> {
  return Object.assign({}, instanceOf({ ...schema, type: 'object' }, text), given)
}
