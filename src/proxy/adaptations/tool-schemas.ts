import { type Fields, fieldsOf, listOf, without } from '../../wire/json.ts'
import type { KnownAdaptation } from './adaptation.ts'

const COMBINERS = ['anyOf', 'oneOf', 'allOf']

/** MCP servers write such schemas, and Anthropic and OpenAI refuse them. The server still checks its own input. */
export const FLAT_SCHEMAS: KnownAdaptation = {
  change: 'tool schemas: alternatives at the top merged into one object',
  complaint: /(any|one|all)Of.*at the top level/s,
  chat(request) {
    if (!request.tools?.some(({ function: { parameters } }) => isCombined(parameters))) return undefined
    const tools = request.tools.map((tool) => {
      const { parameters } = tool.function
      return isCombined(parameters) ? { ...tool, function: { ...tool.function, parameters: merged(parameters) } } : tool
    })
    return { ...request, tools }
  },
}

function isCombined(schema: Fields | null | undefined): schema is Fields {
  return COMBINERS.some((name) => schema?.[name])
}

function merged(schema: Fields): Fields {
  const branches = COMBINERS.flatMap((name) => listOf(schema[name]))
  const offered = new Map<string, unknown[]>()
  for (const [name, given] of branches.flatMap(({ properties }) => Object.entries(fieldsOf(properties)))) {
    offered.set(name, [...(offered.get(name) ?? []), given])
  }
  // Branches are often told apart by one property, which has to keep each of its values.
  const properties = [...offered].map(([name, anyOf]) => [name, anyOf.length > 1 ? { anyOf } : anyOf[0]])
  const required = new Set([schema, ...listOf(schema.allOf)].flatMap((part) => part.required ?? []))
  return {
    ...without(schema, ...COMBINERS),
    type: 'object',
    properties: { ...Object.fromEntries(properties), ...fieldsOf(schema.properties) },
    required: [...required],
  }
}
