/** The parts of JSON Schema that tools and structured outputs use. */
export interface Schema {
  type?: string | string[]
  description?: string
  properties?: Record<string, Schema>
  required?: string[]
  items?: Schema
  prefixItems?: Schema[]
  enum?: unknown[]
  const?: unknown
  format?: string
  minimum?: number
  maximum?: number
  exclusiveMinimum?: number
  exclusiveMaximum?: number
  multipleOf?: number
  minLength?: number
  maxLength?: number
  minItems?: number
  anyOf?: Schema[]
  oneOf?: Schema[]
  allOf?: Schema[]
  $ref?: string
}

const MAX_DEPTH = 8

function merge(schemas: Schema[]): Schema {
  return Object.assign({}, ...schemas, {
    properties: Object.assign({}, ...schemas.map((schema) => schema.properties)),
    required: schemas.flatMap((schema) => schema.required ?? []),
  })
}

function follow(root: Schema, pointer: string): Schema {
  const keys = pointer.split('/').slice(1)
  return keys.reduce((node, key) => Reflect.get(node, key) ?? {}, root)
}

/** Settles the references and choices at the top of a schema, so that it has at most one `type`. */
function settle(schema: Schema, root: Schema, depth: number): Schema {
  const { $ref, allOf = [], anyOf, oneOf, ...own } = schema
  const choices = anyOf ?? oneOf ?? []
  const choice = choices.find((each) => each.type !== 'null') ?? choices[0]
  // A list of constants is how some schema libraries write an enum.
  if (choices.length > 0 && choices.every((each) => 'const' in each || each.enum))
    return { ...own, type: choice?.type, enum: choices.flatMap((each) => each.enum ?? [each.const]) }
  const parts = depth > MAX_DEPTH ? [] : [...($ref ? [follow(root, $ref)] : []), ...allOf, ...(choice ? [choice] : [])]
  const whole = merge([...parts.map((part) => settle(part, root, depth + 1)), own])
  const types = [whole.type ?? []].flat().map((type) => type.toLowerCase())
  const implied = Object.keys(whole.properties ?? {}).length > 0 ? 'object' : whole.items && 'array'
  return { ...whole, type: types.find((type) => type !== 'null') ?? types[0] ?? implied }
}

/** The same schema without references or choices at any level. A recursive one becomes a cycle. */
export function simplify(root: Schema): Schema {
  const done = new Map<Schema, Schema>()
  const visit = (schema: Schema): Schema => {
    const known = done.get(schema)
    if (known) return known
    const simple = settle(schema, root, 0)
    done.set(schema, simple)
    simple.properties = Object.fromEntries(fieldsOf(simple).map(([name, each]) => [name, visit(each)]))
    simple.items &&= visit(simple.items)
    simple.prefixItems &&= simple.prefixItems.map(visit)
    return simple
  }
  return visit(root)
}

export function fieldsOf(schema: Schema | undefined): [name: string, schema: Schema][] {
  return Object.entries(schema?.properties ?? {})
}
