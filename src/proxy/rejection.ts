import type { Failure } from '../wire/dialect.ts'
import { fieldsOf, isFields, stringOf } from '../wire/json.ts'
import type { Halt, ProxyOptions } from './types.ts'

/** `wait`: try again, and halt if that goes on too long. `halt`: no agent could get past it. `pass`: the agent's. */
export type Verdict = { failure: Failure } & ({ action: 'wait' | 'halt'; halt: Halt } | { action: 'pass' })

const OVERFLOW =
  /context.length.exceeded|(maximum|max) context|context (length|size|window)|prompt is too long|input (is )?too long|input token count|reduce the length/i
const QUOTA =
  /insufficient.(quota|balance|credits?|funds)|balance is (insufficient|too low)|out of credits|billing.hard.limit|no payment method|"code":"?30001\b/i
const MODEL =
  /model.?not.?found|(unknown|invalid|unsupported|no such) model|not a valid model|\bmodel:? ?(\S+ )?(is |was |does )?not (be )?(found|exist|supported|available)|does not support tools/i
const SAMPLING = /\b(temperature|top_p|seed|greedy)\b/i
const CONTENT = /schema|moderation|flagged|content.(policy|filter)/i

/** Reads an error in any of the shapes that providers use. `body` is parsed JSON or plain text. */
export function failureOf(status: number, body: unknown, headers: Record<string, string> = {}): Failure {
  const outer = Array.isArray(body) ? body[0] : body
  const error = fieldsOf(outer).error ?? outer
  const { message, detail } = fieldsOf(error)
  const text = stringOf(error) || stringOf(message) || stringOf(detail) || (error ? JSON.stringify(error) : '')
  return {
    status,
    message: text.trim().slice(0, 2000) || `HTTP ${status}`,
    retryAfterS: retryAfterOf(headers),
    upstream: isFields(error) ? error : undefined,
  }
}

function retryAfterOf({ 'retry-after-ms': ms, 'retry-after': value = '' }: Record<string, string>): number | undefined {
  const seconds = [
    Number.parseFloat(ms ?? '') / 1000,
    Number(value || Number.NaN),
    (Date.parse(value) - Date.now()) / 1000,
  ]
  const given = seconds.find(Number.isFinite)
  return given === undefined ? undefined : Math.max(0, given)
}

export function judge(failure: Failure, { model, sampling }: Pick<ProxyOptions, 'model' | 'sampling'>): Verdict {
  const { status, message, upstream } = failure
  const text = `${message} ${JSON.stringify({ code: upstream?.code, type: upstream?.type, param: upstream?.param })}`
  const said = `(HTTP ${status}: ${message.replace(/\s+/g, ' ').slice(0, 300)})`
  const stop = (kind: Halt['kind'], what: string, fix: string, action: 'wait' | 'halt' = 'halt'): Verdict => ({
    action,
    failure: kind === 'quota' ? { ...failure, reason: 'quota' } : failure,
    halt: { kind, message: `The upstream ${what} ${said}. ${fix}` },
  })

  if (status === 402 || QUOTA.test(text)) return stop('quota', 'has no quota left', 'Add credit, or use another key.')
  if (status === 429) {
    return stop('rate-limit', 'is limiting the rate', 'Lower LAB_CONCURRENCY, or raise LAB_MAX_WAIT.', 'wait')
  }
  if (OVERFLOW.test(text)) return { action: 'pass', failure: { ...failure, status: 400, reason: 'overflow' } }
  if (status === 408 || status === 409 || (status >= 500 && status !== 501)) {
    return stop('upstream-error', 'keeps failing', 'Try again later, or raise LAB_MAX_WAIT.', 'wait')
  }
  if (MODEL.test(text)) return stop('request-rejected', `cannot serve the model "${model}"`, 'Check LAB_MODEL.')
  if (status !== 401 && CONTENT.test(text)) return { action: 'pass', failure }
  if (status === 401 || status === 403 || /api.key (is )?not valid|(invalid|incorrect).api.key/i.test(text)) {
    return stop('key-refused', 'refused the key', 'Check LAB_API_KEY or OPENCODE_API_KEY.')
  }
  if (status < 400 || [404, 405, 407, 501].includes(status)) {
    return stop('request-rejected', 'does not serve chat completions there', 'Check LAB_UPSTREAM.')
  }
  if (sampling === 'greedy' && SAMPLING.test(text)) {
    return stop('request-rejected', 'rejects greedy sampling', 'Set LAB_SAMPLING=native.')
  }
  return { action: 'pass', failure }
}
