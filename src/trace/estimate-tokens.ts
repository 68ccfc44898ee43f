/** Loads a large vocabulary and works synchronously: call it through `offload`. */
import { countTokens } from 'gpt-tokenizer/encoding/o200k_base'
import { type ChatMessage, type ChatRequest, textOf } from '../wire/chat.ts'

const MESSAGE_OVERHEAD = 4
const REPLY_OVERHEAD = 3
/** What OpenAI charges for a 1024 × 1024 image. */
const IMAGE_TOKENS = 765
const SAMPLES = 128
const SAMPLE_LENGTH = 4096
const AS_PLAIN_TEXT = { disallowedSpecial: new Set<string>() }

/** The tokenizer's time grows with the square of a word's length, so long runs are counted in pieces. */
function count(text: string): number {
  let tokens = 0
  let from = 0
  for (const run of text.matchAll(/\S{1,128}|\s{1,128}/gu)) {
    if (run[0].length < 128) continue
    const to = run.index + run[0].length
    tokens += countTokens(text.slice(from, to), AS_PLAIN_TEXT)
    from = to
  }
  return tokens + countTokens(text.slice(from), AS_PLAIN_TEXT)
}

/** Tokens in the o200k vocabulary. Past half a million characters, evenly spaced samples stand for the whole. */
export function estimateText(text: string): number {
  if (text.length <= SAMPLES * SAMPLE_LENGTH) return count(text)
  const stride = text.length / SAMPLES
  let tokens = 0
  for (let sample = 0; sample < SAMPLES; sample++) {
    const from = Math.floor(sample * stride)
    tokens += count(text.slice(from, from + SAMPLE_LENGTH))
  }
  return Math.round((tokens * stride) / SAMPLE_LENGTH)
}

function textsOf(message: ChatMessage): string[] {
  const calls = (message.tool_calls ?? []).flatMap((call) => [call.function.name, call.function.arguments])
  return [textOf(message.content), message.reasoning_content ?? '', ...calls].filter(Boolean)
}

/** The prompt tokens of a request: its messages, images, tools and output schema. */
export function estimateRequest(request: ChatRequest): number {
  const { messages, tools = [], response_format: format } = request
  const schemas = [...tools.map((tool) => tool.function), format].filter(Boolean).map((each) => JSON.stringify(each))
  const images = messages
    .flatMap((message) => (Array.isArray(message.content) ? message.content : []))
    .filter((part) => part.type === 'image_url')
  const text = estimateText([...messages.flatMap(textsOf), ...schemas].join('\n'))
  return text + images.length * IMAGE_TOKENS + messages.length * MESSAGE_OVERHEAD + REPLY_OVERHEAD
}

/** Both sides of a call, for one trip to the pool. `reply` is everything that the model wrote. */
export function estimateCall(call: { request: ChatRequest; reply: string }): { prompt: number; completion: number } {
  return { prompt: estimateRequest(call.request), completion: estimateText(call.reply) }
}
