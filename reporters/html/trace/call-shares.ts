import { createHash } from 'node:crypto'
import { estimateRequest } from '../../../src/trace/estimate-tokens.ts'
import type { UsageRow } from '../../../src/trace/rows.ts'
import type { ChatMessage, ChatRequest } from '../../../src/wire/chat.ts'
import { type Part, type Shares, scaleShares, sharesFrom } from '../shares.ts'

const EMPTY: ChatRequest = { model: '', messages: [] }
const PART_OF_ROLE = new Map<string, Part>([
  ['system', 'system'],
  ['developer', 'system'],
  ['tool', 'output'],
])

/** By a hash of the content: every attempt of a tool has the same system prompt and tools. */
const estimates = new Map<string, number>()
const MAX_ESTIMATES = 50_000
/** Every call repeats most of the one before, and the trace gives a repeated message as the same object. */
const ofMessage = new WeakMap<ChatMessage, number>()

function estimate(fields: Partial<ChatRequest>): number {
  const key = createHash('sha256').update(JSON.stringify(fields)).digest('base64')
  const tokens = estimates.get(key) ?? estimateRequest({ ...EMPTY, ...fields }) - estimateRequest(EMPTY)
  if (estimates.size >= MAX_ESTIMATES) estimates.clear()
  estimates.set(key, tokens)
  return tokens
}

/** Splits a call's metered tokens by estimating each part of its request. Undefined when its usage is unknown. */
export function callShares(body: ChatRequest | undefined, usage: UsageRow | undefined): Shares | undefined {
  if (usage?.prompt_tokens === undefined) return undefined
  const weights = sharesFrom(() => 0)
  weights.schemas = estimate({ tools: body?.tools, response_format: body?.response_format })
  for (const message of body?.messages ?? []) {
    const tokens = ofMessage.get(message) ?? estimate({ messages: [message] })
    ofMessage.set(message, tokens)
    weights[PART_OF_ROLE.get(message.role) ?? 'history'] += tokens
  }
  return { ...scaleShares(weights, usage.prompt_tokens), completion: usage.completion_tokens ?? 0 }
}
