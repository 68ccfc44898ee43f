import { type ChatMessage, type ChatPart, type ChatRequest, textOf } from '../chat.ts'
import { type Fields, present } from '../json.ts'
import { omitted } from '../shared/content.ts'
import { type Portable, parametersOf, portable, statesIn } from '../shared/encoding.ts'
import { partsOf } from '../shared/system.ts'

const LEAST_CAP = 16
const CARRIED = ['temperature', 'top_p', 'parallel_tool_calls', 'prompt_cache_key', 'store']

export function encodeResponses(request: ChatRequest, dropped: Set<string>): Fields {
  const { system, turns, tools, choice, cap, format } = portable(request, CARRIED, dropped)
  const { model, stream, temperature, top_p, parallel_tool_calls, prompt_cache_key } = request
  const offered = tools.map((tool) => ({
    type: 'function',
    name: tool.name,
    description: tool.description ?? undefined,
    parameters: parametersOf(tool),
    // Unlike in chat completions, a tool is strict unless it says otherwise.
    strict: tool.strict ?? false,
  }))
  return present({
    model,
    instructions: system && textOf(system.content),
    input: turns.flatMap((turn) => itemsOf(turn, dropped)),
    tools: offered.length > 0 ? offered : undefined,
    tool_choice: typeof choice === 'object' ? { type: 'function', ...choice } : choice,
    max_output_tokens: cap && Math.max(cap, LEAST_CAP),
    text: format && { format: formatOf(format) },
    // Nothing is left with the provider, so reasoning has to come back in the reply.
    store: false,
    include: ['reasoning.encrypted_content'],
    ...{ stream, temperature, top_p, parallel_tool_calls, prompt_cache_key },
  })
}

function itemsOf(message: ChatMessage, dropped: Set<string>): Fields[] {
  const text = textOf(message.content)
  if (message.role === 'tool') return [{ type: 'function_call_output', call_id: message.tool_call_id, output: text }]
  if (message.role !== 'assistant') {
    return [{ type: 'message', role: 'user', content: partsOf(message).map((part) => inputOf(part, dropped)) }]
  }
  const states = statesIn(message, 'responses')
  const { phase } = states.findLast(({ type }) => type === 'message') ?? {}
  const calls = (message.tool_calls ?? []).map(({ id, function: { name, arguments: args } }) => ({
    type: 'function_call',
    call_id: id,
    name,
    arguments: args,
  }))
  const said = [...(text ? [{ type: 'message', role: 'assistant', content: text, phase }] : []), ...calls]
  // Reasoning is refused without the item that followed it.
  return said.length > 0 ? [...states.filter(({ type }) => type === 'reasoning'), ...said] : []
}

function inputOf(part: ChatPart, dropped: Set<string>): Fields {
  if (part.type === 'text') return { type: 'input_text', text: part.text }
  if (part.type !== 'image_url') return inputOf(omitted((part as { type: string }).type, dropped), dropped)
  return { type: 'input_image', image_url: part.image_url.url, detail: part.image_url.detail ?? 'auto' }
}

function formatOf({ name = 'response', schema, strict = false }: NonNullable<Portable['format']>): Fields {
  return schema ? { type: 'json_schema', name, schema, strict } : { type: 'json_object' }
}
