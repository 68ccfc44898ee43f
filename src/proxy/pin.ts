import type { ChatRequest } from '../wire/chat.ts'
import { type Fields, fieldsOf, without } from '../wire/json.ts'
import type { Samplers } from '../wire/protocol.ts'

const NEVER = [
  // With these a provider or gateway answers from another model, address or price list.
  ...['models', 'route', 'provider', 'providerOptions', 'preset', 'lora', 'extra_body'],
  ...['service_tier', 'serviceTier', 'speed', 'inference_geo', 'billing_policy', 'fallback_credit_token'],
  ...['fallbacks', 'context_window_fallbacks', 'api_base', 'base_url', 'api_key', 'custom_llm_provider'],
  // With these the provider searches the web or runs code for an agent that has no network.
  ...['plugins', 'web_search_options', 'search_parameters', 'enable_search', 'mcp_servers', 'container'],
  // Replies that the proxy would not pass on.
  ...['n', 'best_of', 'background'],
]
const NEED_TOOLS = ['tool_choice', 'parallel_tool_calls']

/** A chat request with the lab's model, asking for usage. */
export function pinChat(request: ChatRequest, model: string, dropped: Set<string>): ChatRequest {
  const { tools, stream_options, ...rest } = request
  const pinned: ChatRequest = { ...rest, model, ...(tools?.length && { tools }) }
  if (request.stream) pinned.stream_options = { ...fieldsOf(stream_options), include_usage: true }
  return remove(pinned, [...NEVER, ...(tools?.length ? [] : NEED_TOOLS)], dropped)
}

/** An agent's own request with the lab's model, unless that is named in the URL. */
export function pinForwarded(body: Fields, model: string | undefined, dropped: Set<string>): Fields {
  return remove({ ...body, model }, NEVER, dropped)
}

export function pinGreedy<Body extends Fields>(body: Body, samplers: Samplers, dropped: Set<string>): Body {
  const { group, greedy, others } = samplers
  const given = remove(group ? fieldsOf(body[group]) : body, others, dropped)
  for (const [field, value] of Object.entries(greedy)) {
    if (given[field] != null && given[field] !== value) dropped.add(`${field}: set to ${value}`)
  }
  const pinned = { ...given, ...greedy }
  return (group ? { ...body, [group]: pinned } : pinned) as Body
}

/** The greedy settings that a body holds, by their names in chat completions. */
export function pinnedIn(body: Fields, { group, greedy }: Samplers): string[] {
  const holder = group ? fieldsOf(body[group]) : { seed: body.random_seed, ...body }
  return Object.keys(greedy)
    .filter((field) => holder[field] === greedy[field])
    .map((field) => field.replace('topP', 'top_p'))
}

function remove<Body extends Fields>(body: Body, fields: readonly string[], dropped: Set<string>): Body {
  const found = fields.filter((field) => field in body)
  for (const field of found) dropped.add(field)
  return found.length > 0 ? (without(body, ...found) as Body) : body
}
