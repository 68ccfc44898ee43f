import { setTimeout as sleep } from 'node:timers/promises'
import type { ChatRequest } from '../wire/chat.ts'
import { parseJson } from '../wire/json.ts'
import { ADAPTATIONS } from './adaptations.ts'
import type { Exchange } from './exchange.ts'
import { failureOf, judge, type Verdict } from './rejection.ts'
import type { Session } from './session.ts'
import type { ModelReply } from './types.ts'

const MAX_ERROR_BYTES = 2 ** 20
const BACKOFF_MS = { first: 250, most: 15_000 }

/** A model call's tries, kept up to date so that they can be recorded however the call ends. */
export interface Tries {
  /** The request of the latest try. */
  request: ChatRequest
  startedAt: number
  waitMs: number
  retried: number[]
  retryAfterS?: number
  /** Of the latest reply. */
  status?: number
}

/** Asks the source until it starts a reply or there is no point in asking again. */
export async function ask(
  session: Session,
  exchange: Exchange,
  call: { kind: 'turn' | 'side'; signal: AbortSignal },
  tries: Tries,
): Promise<ModelReply | Verdict> {
  const { options, recorder } = session
  const { seq } = exchange
  for (;;) {
    const triedAt = performance.now()
    const reply = await options.source.complete(tries.request, call)
    const { status, headers } = reply
    tries.status = status
    exchange.upstreamHeaders = headers
    if (status < 300 && !headers['content-type']?.startsWith('text/html')) return reply

    const response = session.scrubber.whole(await errorText(reply.body))
    call.signal.throwIfAborted()
    const failure = failureOf(status, parseJson(response) ?? response, headers)
    const retry = { seq, ts: new Date().toISOString(), status, response }
    // A rate limit often speaks of token caps, but it passes, and a change would last.
    // A recording holds only the rejections that reached the agent.
    const asItIs = status === 429 || options.source.kind === 'recorded'
    const adapted = asItIs ? undefined : adapt(session, tries.request, failure.message)
    if (adapted) {
      recorder.row('retries', { ...retry, ...adapted })
      tries.request = adapted.body
      continue
    }

    const verdict = judge(failure, options)
    tries.retryAfterS = failure.retryAfterS ?? tries.retryAfterS
    const delay = delayFor(tries, failure.retryAfterS, options.maxWaitMs)
    if (verdict.action !== 'wait' || delay === undefined) {
      recorder.file(`resp-${seq}.txt`, response)
      return verdict
    }
    recorder.row('retries', retry)
    tries.retried.push(status)
    try {
      await session.waits.wait(sleep(delay, undefined, { signal: call.signal }))
    } finally {
      tries.waitMs += performance.now() - triedAt
    }
  }
}

/** Undefined when the wait would go past the bound. */
function delayFor({ retried, waitMs }: Tries, retryAfterS: number | undefined, maxWaitMs: number): number | undefined {
  const left = maxWaitMs - waitMs
  const backoff = Math.min(BACKOFF_MS.first * 2 ** retried.length, BACKOFF_MS.most)
  if (retryAfterS === undefined) return left > 0 ? Math.min(backoff, left) : undefined
  const delay = Math.max(retryAfterS * 1000, backoff / 10)
  return delay <= left ? delay : undefined
}

function adapt(
  session: Session,
  request: ChatRequest,
  message: string,
): { change: string; body: ChatRequest } | undefined {
  for (const adaptation of ADAPTATIONS) {
    const body = adaptation.complaint.test(message) ? adaptation.apply(request) : undefined
    if (!body) continue
    session.adaptations.add(adaptation)
    return { change: adaptation.change, body }
  }
  return undefined
}

async function errorText(body: AsyncIterable<Uint8Array>): Promise<string> {
  const chunks: Uint8Array[] = []
  let size = 0
  try {
    for await (const chunk of body) {
      chunks.push(chunk)
      size += chunk.length
      if (size > MAX_ERROR_BYTES) break
    }
  } catch {
    // The status says enough when the body breaks off.
  }
  return Buffer.concat(chunks).toString()
}
