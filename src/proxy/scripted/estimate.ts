import { offload } from '../../util/offload.ts'
import { type ChatRequest, textOf } from '../../wire/chat.ts'

interface Estimate {
  prompt: number
  completion: number
}

const ESTIMATOR = new URL('../../trace/estimate-tokens.ts', import.meta.url)
const FEW_WORDS = 300

/** A few words are not worth starting the pool and loading a vocabulary: four bytes count as a token. */
export async function estimate(request: ChatRequest, reply: string): Promise<Estimate> {
  const { messages, tools = [] } = request
  if (tools.length > 0 || JSON.stringify(messages).length + reply.length > FEW_WORDS)
    return offload<Estimate>(ESTIMATOR, 'estimateCall', { request, reply })
  const tokens = (text: string): number => Math.ceil(Buffer.byteLength(text) / 4)
  const prompt = messages.reduce((sum, message) => sum + tokens(textOf(message.content)) + 4, 3)
  return { prompt, completion: tokens(reply) }
}

/** Loads the vocabulary while the agent starts, so that its first call does not wait for it. */
export function warmEstimator(): void {
  // A pool that cannot start is reported by the first real estimate.
  offload(ESTIMATOR, 'estimateText', '').catch(() => {})
}
