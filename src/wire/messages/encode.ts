import type { ChatMessage, ChatPart, ChatRequest } from '../chat.ts'
import { type Fields, fieldsOf, listOf, present } from '../json.ts'
import { markContent, markOf } from '../shared/caching.ts'
import { omitted } from '../shared/content.ts'
import { argumentsOf, inlineImage, type Portable, parametersOf, portable, wrappedStatesIn } from '../shared/encoding.ts'
import { partsOf } from '../shared/system.ts'

/** The protocol wants a cap on every call. */
const DEFAULT_CAP = 32_000
const CARRIED = ['temperature', 'top_p', 'top_k', 'stop', 'parallel_tool_calls', 'cache_control']

export function encodeMessages(request: ChatRequest, dropped: Set<string>): Fields {
  const { system, turns, tools, choice, cap, stop, format } = portable(request, CARRIED, dropped)
  const { model, stream, temperature, top_p, top_k, cache_control } = request
  if (format && !format.schema) dropped.add('response_format')
  const offered = tools.map((tool) => ({
    name: tool.name,
    description: tool.description ?? undefined,
    input_schema: parametersOf(tool),
  }))
  return present({
    model,
    max_tokens: cap ?? DEFAULT_CAP,
    system: system && blocksOf(system, dropped),
    messages: alternating(turns, dropped),
    tools: offered.length > 0 ? offered : undefined,
    tool_choice: toolChoice(choice, request.parallel_tool_calls),
    output_config: format?.schema && { format: { type: 'json_schema', schema: format.schema } },
    stop_sequences: stop,
    ...{ stream, temperature, top_p, top_k, cache_control },
  })
}

function alternating(turns: ChatMessage[], dropped: Set<string>): Fields[] {
  const messages: { role: string; content: Fields[] }[] = []
  for (const turn of turns) {
    const role = turn.role === 'assistant' ? 'assistant' : 'user'
    const content = blocksOf(turn, dropped)
    const last = messages.at(-1)
    if (last?.role === role) last.content.push(...content)
    else if (content.length > 0) messages.push({ role, content })
  }
  return messages
}

function blocksOf(message: ChatMessage, dropped: Set<string>): Fields[] {
  const said = partsOf(message).flatMap((part) => blockOf(part, dropped))
  const calls = (message.tool_calls ?? []).map((call) => ({
    type: 'tool_use',
    id: validId(call.id),
    name: call.function.name,
    input: argumentsOf(call),
  }))
  const blocks =
    message.role === 'tool'
      ? [{ type: 'tool_result', tool_use_id: validId(message.tool_call_id ?? ''), content: said }]
      : interleaved(wrappedStatesIn(message, 'messages'), said, calls)
  const mark = markOf(message)
  return mark ? listOf(markContent(blocks, mark)) : blocks
}

/** Claude refuses thinking that has moved, or that ends a message. Any with `after_calls` followed the text and that many calls. */
function interleaved(states: Fields[], said: Fields[], calls: Fields[]): Fields[] {
  const blocks = [...said, ...calls]
  const last = Math.max(0, blocks.length - 1)
  for (const { native, after_calls } of states.toReversed()) {
    const place = typeof after_calls === 'number' ? said.length + after_calls : 0
    blocks.splice(Math.min(place, last), 0, fieldsOf(native))
  }
  return blocks
}

/** The protocol refuses a text block with nothing in it. */
function blockOf(part: ChatPart, dropped: Set<string>): Fields[] {
  if (part.type === 'text') return part.text.trim() ? [{ type: 'text', text: part.text }] : []
  if (part.type !== 'image_url') return [omitted((part as { type: string }).type, dropped)]
  const { url } = part.image_url
  const inline = inlineImage(url)
  const source = inline ? { type: 'base64', media_type: inline.mediaType, data: inline.data } : { type: 'url', url }
  return [{ type: 'image', source }]
}

function validId(id: string): string {
  return id.replace(/[^\w-]/g, '_')
}

function toolChoice(choice: Portable['choice'], parallel: unknown): Fields | undefined {
  if (choice === 'none') return { type: 'none' }
  const serial = parallel === false && { disable_parallel_tool_use: true }
  if (typeof choice === 'object') return { type: 'tool', ...choice, ...serial }
  return choice || serial ? { type: choice === 'required' ? 'any' : 'auto', ...serial } : undefined
}
