import { type ChatMessage, type ChatRequest, type ChatToolCall, type DialectName, textOf } from '../chat.ts'
import { type Fields, fieldsOf, isFields, listOf, parseJson, stringOf } from '../json.ts'
import { dropFields } from './fields.ts'

/** A chat request, taken apart into what the other protocols have a place for. */
export interface Portable {
  system?: ChatMessage
  turns: ChatMessage[]
  tools: NonNullable<ChatRequest['tools']>[number]['function'][]
  /** `auto`, `none`, `required`, or the name of a tool. */
  choice?: string | { name: string }
  cap?: number
  stop?: unknown[]
  /** The output format; `schema` is absent in plain JSON mode. */
  format?: { name?: unknown; schema?: unknown; strict?: unknown }
}

const TAKEN = ['model', 'messages', 'tools', 'stream', 'stream_options', 'tool_choice', 'response_format']
const CAPS = ['max_tokens', 'max_completion_tokens']

/** The most output tokens that the request allows, if it says. */
export function outputCap(request: ChatRequest): number | undefined {
  const cap = request.max_completion_tokens ?? request.max_tokens
  return typeof cap === 'number' && cap > 0 ? cap : undefined
}

/** `also` names the further fields that the caller carries over. The rest are listed as dropped. */
export function portable(request: ChatRequest, also: readonly string[], dropped: Set<string>): Portable {
  const { messages, tools = [], tool_choice: choice, response_format, stop } = request
  const known = [...TAKEN, ...CAPS, ...also]
  dropFields(Object.fromEntries(Object.entries(request).filter(([name]) => !known.includes(name))), dropped)
  const system = messages[0]?.role === 'system' ? messages[0] : undefined
  const { type, json_schema } = fieldsOf(response_format)
  const { name } = fieldsOf(fieldsOf(choice).function)
  return {
    system: system && textOf(system.content) ? system : undefined,
    turns: messages.slice(system ? 1 : 0),
    tools: tools.map((tool) => tool.function),
    choice: typeof choice === 'string' ? choice : typeof name === 'string' ? { name } : undefined,
    cap: outputCap(request),
    stop: stop == null ? undefined : [stop].flat(),
    format: type === 'json_schema' || type === 'json_object' ? fieldsOf(json_schema) : undefined,
  }
}

export function parametersOf({ parameters }: Portable['tools'][number]): Fields {
  return parameters ? { type: 'object', ...parameters } : { type: 'object', properties: {} }
}

/** Where arguments have to be an object, those that are not are kept as text inside one. */
export function argumentsOf({ function: { arguments: text } }: ChatToolCall): Fields {
  const parsed = parseJson(text || '{}')
  return isFields(parsed) ? parsed : { invalid_json: text }
}

export function inlineImage(url: string): { mediaType: string; data: string } | undefined {
  const [head, mediaType] = /^data:([^;,]*)[^,]*;base64,/.exec(url) ?? []
  return head && mediaType ? { mediaType, data: url.slice(head.length) } : undefined
}

/** Wraps what an upstream wants back, to travel in an assistant message's `reasoning_details`. */
export function stateOf(protocol: DialectName, native: Fields): Fields {
  return { type: `lab.${protocol}`, native }
}

export function statesIn(message: ChatMessage, protocol: DialectName): Fields[] {
  return wrappedStatesIn(message, protocol).map(({ native }) => fieldsOf(native))
}

export function wrappedStatesIn(message: ChatMessage, protocol: DialectName): Fields[] {
  return listOf(message.reasoning_details).filter(({ type }) => stringOf(type) === `lab.${protocol}`)
}
