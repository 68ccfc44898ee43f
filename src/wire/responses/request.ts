import * as z from 'zod'
import type { ChatMessage, ChatRequest } from '../chat.ts'
import { type Fields, fieldsOf, present, stringOf } from '../json.ts'
import { anyObject, dropFields, jsonSchemaFormat, namedChoice, typed } from '../shared/fields.ts'
import { parseRequest } from '../shared/request-error.ts'
import { chatHistory, statelessError } from './history.ts'
import type { ToolTable } from './tool-table.ts'

const toolList = z.array(typed)
const schema = z.looseObject({
  model: z.string().default(''),
  input: z.preprocess(
    (given) => (typeof given === 'string' ? [{ role: 'user', content: given }] : given),
    z.array(anyObject).min(1),
  ),
  instructions: z.string().nullish(),
  tools: toolList.nullish(),
  stream: z.boolean().nullish(),
  text: anyObject.nullish(),
})

export function readResponsesRequest(body: unknown, table: ToolTable, dropped: Set<string>): ChatRequest {
  const { model, input, instructions, tools, stream, text, ...others } = parseRequest(schema, body)
  const { max_output_tokens, temperature, top_p, parallel_tool_calls, tool_choice, ...rest } = others
  for (const field of ['previous_response_id', 'conversation']) if (rest[field]) throw statelessError(field)
  const { format, ...textRest } = text ?? {}
  dropFields(rest, dropped)
  dropFields(textRest, dropped, 'text.')

  table.add(tools ?? [])
  for (const item of input) {
    if (item.type === 'additional_tools') table.add(parseRequest(toolList, item.tools, 'additional_tools'))
  }
  const system: ChatMessage[] = instructions ? [{ role: 'system', content: instructions }] : []
  return {
    model,
    messages: [...system, ...chatHistory(input, table, dropped)],
    tools: table.tools,
    stream: stream ?? false,
    ...present({
      max_tokens: max_output_tokens,
      temperature,
      top_p,
      parallel_tool_calls,
      tool_choice: chatToolChoice(tool_choice, table, dropped),
      response_format: responseFormat(fieldsOf(format)),
    }),
  }
}

function chatToolChoice(choice: unknown, table: ToolTable, dropped: Set<string>): unknown {
  if (choice == null || typeof choice === 'string') return choice
  const { name, namespace, mode } = fieldsOf(choice)
  if (typeof name === 'string') return namedChoice(table.calledName(name, stringOf(namespace) || undefined))
  dropped.add('tool_choice')
  return mode
}

function responseFormat({ type, schema, name, strict }: Fields): Fields | undefined {
  if (type === 'json_schema') return jsonSchemaFormat(schema, stringOf(name) || undefined, strict)
  return type === 'json_object' ? { type } : undefined
}
