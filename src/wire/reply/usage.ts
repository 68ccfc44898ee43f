import type { Usage } from '../chat.ts'
import { type Fields, fieldsOf } from '../json.ts'

function count(value: unknown): number | undefined {
  return typeof value === 'number' && Number.isSafeInteger(value) && value >= 0 ? value : undefined
}

/** Undefined when the counts are missing. No prompt is empty, so a prompt of zero tokens is a placeholder. */
export function readUsage(raw: Fields): Usage | undefined {
  const prompt = count(raw.prompt_tokens)
  const visible = count(raw.completion_tokens)
  if (!prompt || visible === undefined) return undefined
  const details = fieldsOf(raw.prompt_tokens_details)
  const cached =
    count(raw.prompt_cache_hit_tokens) || count(raw.cache_read_input_tokens) || count(details.cached_tokens) || 0
  const cacheWrite = count(raw.cache_creation_input_tokens) || count(details.cache_write_tokens) || 0
  const reasoning = count(fieldsOf(raw.completion_tokens_details).reasoning_tokens) || count(raw.reasoning_tokens)
  // The total has what the parts leave out: thoughts where a provider counts as Gemini does, the cache as Anthropic.
  const surplus = (count(raw.total_tokens) ?? 0) - prompt - visible
  const cacheApart = surplus === cached + cacheWrite && surplus !== reasoning
  const thoughts = surplus > 0 && !cacheApart && (!reasoning || surplus === reasoning) ? surplus : 0
  const cost = raw.cost ?? raw.total_cost
  return {
    prompt: cacheApart ? prompt + surplus : prompt,
    completion: visible + thoughts,
    cached,
    cacheWrite,
    reasoning: reasoning || thoughts,
    ...(typeof cost === 'number' && Number.isFinite(cost) && cost >= 0 && { costUsd: cost }),
  }
}
