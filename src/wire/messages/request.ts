import * as z from 'zod'
import type { ChatRequest, ChatTool } from '../chat.ts'
import { type Fields, fieldsOf, present } from '../json.ts'
import { anyObject, dropFields, jsonSchemaFormat, namedChoice } from '../shared/fields.ts'
import { parseRequest } from '../shared/request-error.ts'
import { blocks, chatMessages, message, systemMessages } from './history.ts'

const tool = z.looseObject({
  type: z.string().nullish(),
  name: z.string().default(''),
  description: z.string().nullish(),
  input_schema: anyObject.nullish(),
})

const toolChoice = z.object({
  type: z.enum(['auto', 'any', 'tool', 'none']),
  name: z.string().default(''),
  disable_parallel_tool_use: z.boolean().nullish(),
})

const schema = z.looseObject({
  model: z.string().default(''),
  messages: z.array(message).min(1),
  system: blocks.nullish(),
  tools: z.array(tool).nullish(),
  tool_choice: toolChoice.nullish(),
  stream: z.boolean().nullish(),
  output_config: anyObject.nullish(),
})

export function readMessagesRequest(body: unknown, dropped: Set<string>): ChatRequest {
  const { model, messages, system, tools, tool_choice, stream, output_config, ...others } = parseRequest(schema, body)
  const { max_tokens, temperature, top_p, stop_sequences, output_format, ...rest } = others
  const { format = output_format, ...config } = output_config ?? {}
  dropFields(rest, dropped)
  dropFields(config, dropped, 'output_config.')

  const history = messages.flatMap((given) => chatMessages(given, dropped))
  const loaded = referencedTools(tools?.some((given) => given.defer_loading) ? messages : [])
  return {
    model,
    messages: [...systemMessages(system ?? [], dropped), ...history],
    tools: (tools ?? []).flatMap((given) => chatTool(given, loaded, dropped)),
    stream: stream ?? false,
    ...present({ max_tokens, temperature, top_p, stop: stop_sequences }),
    ...(tool_choice && chatToolChoice(tool_choice)),
    ...(format ? { response_format: jsonSchemaFormat(fieldsOf(format).schema) } : {}),
  }
}

/** A deferred tool is shown to the model only once a tool search has referred to it. */
function referencedTools(messages: z.output<typeof message>[]): Set<unknown> {
  const blocks = messages
    .flatMap(({ content }) => content)
    .flatMap((block) => (Array.isArray(block.content) ? block.content.map(fieldsOf) : block))
  return new Set(blocks.flatMap((block) => [block.tool_name, block.name, fieldsOf(block.tool).name]))
}

function chatTool(given: z.output<typeof tool>, loaded: Set<unknown>, dropped: Set<string>): ChatTool[] {
  const { type, name, description, input_schema, defer_loading, ...rest } = given
  if (!input_schema || (defer_loading && !loaded.has(name))) {
    dropped.add(input_schema ? `tool ${name}: deferred` : `tool of type ${type ?? name}`)
    return []
  }
  dropFields(rest, dropped, 'tools[].')
  return [{ type: 'function', function: { name, description: description ?? undefined, parameters: input_schema } }]
}

function chatToolChoice({ type, name, disable_parallel_tool_use }: z.output<typeof toolChoice>): Fields {
  const choice = { auto: 'auto', any: 'required', none: 'none', tool: namedChoice(name) }[type]
  return { tool_choice: choice, ...(disable_parallel_tool_use && { parallel_tool_calls: false }) }
}
