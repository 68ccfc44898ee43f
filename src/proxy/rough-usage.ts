import type { ChatMessage, ChatRequest, Usage } from '../wire/chat.ts'
import type { Fields } from '../wire/json.ts'

const CHARS_PER_TOKEN = 4
const IMAGE_CHARS = 4000

export function roughTokens(chars: number): number {
  return Math.ceil(chars / CHARS_PER_TOKEN)
}

/** A quick guess from lengths. It only holds a call to the limits, and is never recorded. */
export function roughUsage(request: ChatRequest, completion: number): Usage {
  const chars = request.messages.reduce((sum, message) => sum + lengthOf(message), 0)
  const prompt = roughTokens(chars + jsonLength(request.tools ?? []))
  return { prompt, completion, cached: 0, cacheWrite: 0, reasoning: 0 }
}

function lengthOf({ content, reasoning_content, tool_calls = [] }: ChatMessage): number {
  const lengths = Array.isArray(content)
    ? content.map((part) => (part.type === 'text' ? part.text.length : IMAGE_CHARS))
    : [content?.length ?? 0]
  const calls = tool_calls.map((call) => call.function.name.length + call.function.arguments.length)
  return [...lengths, ...calls].reduce((sum, length) => sum + length, reasoning_content?.length ?? 0)
}

/** Without the escapes. Writing an agent's tools out only to measure them would delay every call. */
function jsonLength(value: unknown): number {
  if (typeof value !== 'object' || value === null) return String(value).length + 2
  let length = 2
  if (Array.isArray(value)) for (const item of value) length += jsonLength(item)
  else for (const key in value) length += key.length + 4 + jsonLength((value as Fields)[key])
  return length
}
