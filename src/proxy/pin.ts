import type { ChatRequest } from '../wire/chat.ts'
import { fieldsOf } from '../wire/json.ts'
import type { ProxyOptions } from './types.ts'

const GREEDY = { temperature: 0, top_p: 1, seed: 7 }
const SAMPLERS = ['top_k', 'min_p', 'frequency_penalty', 'presence_penalty', 'repetition_penalty', 'logit_bias']
/** `models` lets a router answer with another model, and `n` asks for replies that the proxy would not pass on. */
const NEVER = ['models', 'n']
const NEED_TOOLS = ['tool_choice', 'parallel_tool_calls']

/** The request with the lab's model and sampling, asking for usage. */
export function pin(
  request: ChatRequest,
  { model, sampling }: Pick<ProxyOptions, 'model' | 'sampling'>,
  dropped: Set<string>,
): ChatRequest {
  const { tools, stream_options, ...rest } = request
  const greedy = sampling === 'greedy'
  const pinned: ChatRequest = { ...rest, model, ...(tools?.length && { tools }) }
  if (request.stream) pinned.stream_options = { ...fieldsOf(stream_options), include_usage: true }
  for (const field of [...NEVER, ...(greedy ? SAMPLERS : []), ...(tools?.length ? [] : NEED_TOOLS)]) {
    if (!(field in pinned)) continue
    dropped.add(field)
    delete pinned[field]
  }
  for (const [field, value] of greedy ? Object.entries(GREEDY) : []) {
    if (pinned[field] != null && pinned[field] !== value) dropped.add(`${field}: set to ${value}`)
    pinned[field] = value
  }
  return pinned
}
