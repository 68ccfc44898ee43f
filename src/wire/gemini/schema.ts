import { type Fields, fieldsOf, isFields } from '../json.ts'

const BOUNDS = ['minItems', 'maxItems', 'minLength', 'maxLength', 'minProperties', 'maxProperties']
const NESTED = ['items', 'anyOf', 'oneOf', 'allOf', 'additionalProperties']
const NAMED = ['properties', '$defs', 'definitions']

/** Gemini's own schema form as JSON Schema. It walks keywords only, so names, enums and defaults stay as they are. */
export function toJsonSchema(given: Fields): Fields {
  const { nullable, propertyOrdering: _, type, ...schema } = given
  const convert = (value: unknown): unknown => {
    if (Array.isArray(value)) return value.map(convert)
    return isFields(value) ? toJsonSchema(value) : value
  }
  for (const key of BOUNDS) if (typeof schema[key] === 'string') schema[key] = Number(schema[key])
  for (const key of NESTED) if (key in schema) schema[key] = convert(schema[key])
  for (const key of NAMED.filter((name) => name in schema)) {
    schema[key] = Object.fromEntries(Object.entries(fieldsOf(schema[key])).map(([name, sub]) => [name, convert(sub)]))
  }
  if (typeof type !== 'string') return type === undefined ? schema : { type, ...schema }
  if (type === 'TYPE_UNSPECIFIED') return schema
  return { type: nullable ? [type.toLowerCase(), 'null'] : type.toLowerCase(), ...schema }
}
