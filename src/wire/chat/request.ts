import * as z from 'zod'
import type { ChatMessage, ChatRequest, ChatTool, ChatToolCall } from '../chat.ts'
import { fieldsOf } from '../json.ts'
import { customCall, customTool } from '../shared/custom-tool.ts'
import { namedChoice } from '../shared/fields.ts'
import { parseRequest } from '../shared/request-error.ts'

const part = z
  .looseObject({
    type: z.string(),
    text: z.string().optional(),
    image_url: z.looseObject({ url: z.string() }).optional(),
  })
  .refine((given) => !['text', 'image_url'].includes(given.type) || given.type in given, 'The part has no content')

const call = z.union([
  z.looseObject({ id: z.string(), function: z.looseObject({ name: z.string(), arguments: z.string() }) }),
  z
    .object({ id: z.string(), custom: z.object({ name: z.string(), input: z.string() }) })
    .transform(({ id, custom }) => customCall(id, custom.name, custom.input)),
])

const message = z.looseObject({
  role: z.enum(['system', 'developer', 'user', 'assistant', 'tool', 'function']),
  content: z.union([z.string(), z.array(part)]).nullish(),
  tool_calls: z.array(call).nullish(),
  tool_call_id: z.string().nullish(),
  reasoning_content: z.string().nullish(),
})

const described = { name: z.string(), description: z.string().nullish() }
const tool = z.looseObject({
  type: z.string().default('function'),
  function: z.looseObject({ ...described, parameters: z.looseObject({}).nullish() }).optional(),
  custom: z.looseObject(described).optional(),
})

const schema = z.looseObject({
  model: z.string().default(''),
  messages: z.array(message).min(1),
  tools: z.array(tool).nullish(),
  stream: z.boolean().nullish(),
})

/** Passes on every field, known or not. `custom` names the tools that take raw text. */
export function readChatRequest(body: unknown, dropped: Set<string>): { request: ChatRequest; custom: Set<string> } {
  const { messages, tools, stream, ...rest } = parseRequest(schema, body)
  const custom = new Set<string>()
  const offered = (tools ?? []).flatMap((given): ChatTool[] => {
    if (given.function) return [given as ChatTool]
    if (!given.custom) {
      dropped.add(`tool of type ${given.type}`)
      return []
    }
    custom.add(given.custom.name)
    return [customTool(given.custom.name, given.custom.description ?? undefined, given.custom.format)]
  })
  const history = messages.map(({ role, tool_calls, ...fields }) => {
    if (role === 'developer') dropped.add('role developer: sent as system')
    const calls = tool_calls?.length ? { tool_calls: tool_calls as ChatToolCall[] } : {}
    return { role: role === 'developer' ? 'system' : role, ...fields, ...calls } as ChatMessage
  })
  const { name: chosen } = fieldsOf(fieldsOf(rest.tool_choice).custom)
  if (typeof chosen === 'string') rest.tool_choice = namedChoice(chosen)
  return { request: { ...rest, messages: history, tools: offered, stream: stream ?? false }, custom }
}
