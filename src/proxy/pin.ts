import type { ChatRequest } from '../wire/chat.ts'
import { fieldsOf } from '../wire/json.ts'
import type { ProxyOptions } from './types.ts'

const GREEDY = { temperature: 0, top_p: 1, seed: 7 }
const SAMPLERS = [
  ...['top_k', 'top_a', 'min_p', 'typical_p', 'samplers', 'mirostat', 'dynatemp_range', 'use_beam_search'],
  ...['frequency_penalty', 'presence_penalty', 'repetition_penalty', 'repeat_penalty', 'logit_bias'],
]
/** The other dialects' settings have no chat form that every upstream takes, so these would favour chat clients. */
const REASONING = [
  ...['reasoning_effort', 'reasoning', 'thinking', 'enable_thinking', 'thinking_budget', 'chat_template_kwargs'],
  'verbosity',
]
const NEVER = [
  // With these a gateway answers from another model, provider, address or price list.
  ...['models', 'route', 'provider', 'providerOptions', 'preset', 'lora', 'service_tier', 'extra_body'],
  ...['fallbacks', 'context_window_fallbacks', 'api_base', 'base_url', 'api_key', 'custom_llm_provider'],
  // With these the provider searches the web for an agent that has no network.
  ...['plugins', 'web_search_options', 'search_parameters', 'enable_search'],
  // Replies that the proxy would not pass on.
  ...['n', 'best_of'],
]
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
  for (const field of [
    ...NEVER,
    ...(greedy ? [...SAMPLERS, ...REASONING] : []),
    ...(tools?.length ? [] : NEED_TOOLS),
  ]) {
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
