import { fieldsOf, type Schema } from './json-schema.ts'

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

/** An object with the given fields, and a plain value for every other field that the simplified schema requires. */
export function objectFor(schema: Schema, text: string, given: Record<string, unknown> = {}): Record<string, unknown> {
  const fields = new Map(fieldsOf(schema))
  const required = (schema.required ?? []).map((name) => [name, instanceOf(fields.get(name) ?? {}, text)])
  return { ...Object.fromEntries(required), ...given }
}

/** A plain value that satisfies a simplified schema, `pattern` aside. Strings are made from `text`. */
export function instanceOf(schema: Schema, text: string): unknown {
  if ('const' in schema) return schema.const
  if (schema.enum) return schema.enum[0]
  switch (schema.type) {
    case 'object':
      return objectFor(schema, text)
    case 'array': {
      const { prefixItems = [], items = {}, minItems = 0 } = schema
      const length = Math.max(minItems, prefixItems.length)
      return Array.from({ length }, (_, index) => instanceOf(prefixItems[index] ?? items, text))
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
