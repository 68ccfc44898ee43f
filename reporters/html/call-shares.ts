import { memoize } from '../../src/memoize.ts'
import { estimateRequest } from '../../src/trace/estimate-tokens.ts'
import type { UsageRow } from '../../src/trace/rows.ts'
import type { ChatRequest } from '../../src/wire/chat.ts'
import { type Part, type Shares, scaleShares, sharesFrom } from './shares.ts'

const EMPTY: ChatRequest = { model: '', messages: [] }
const PART_OF_ROLE = new Map<string, Part>([
  ['system', 'system'],
  ['developer', 'system'],
  ['tool', 'output'],
])

export type ShareCall = (body: ChatRequest | undefined, usage: UsageRow | undefined) => Shares | undefined

/** Splits a call's metered tokens by estimating each part of its request. What calls repeat is estimated once. */
export function callSharer(): ShareCall {
  const overhead = estimateRequest(EMPTY)
  const estimateJson = memoize((json: string) => estimateRequest({ ...EMPTY, ...JSON.parse(json) }) - overhead)
  const estimate = (fields: Partial<ChatRequest>): number => estimateJson(JSON.stringify(fields))
  return (body = EMPTY, usage) => {
    if (usage?.prompt_tokens === undefined) return undefined
    const weights = sharesFrom(() => 0)
    weights.schemas = estimate({ tools: body.tools, response_format: body.response_format })
    for (const message of body.messages) {
      weights[PART_OF_ROLE.get(message.role) ?? 'history'] += estimate({ messages: [message] })
    }
    return { ...scaleShares(weights, usage.prompt_tokens), completion: usage.completion_tokens ?? 0 }
  }
}
