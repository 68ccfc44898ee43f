import type { Failure } from '../wire/dialect.ts'
import { type Fields, fieldsOf, isFields, listOf, parseJson, stringOf } from '../wire/json.ts'

/** For an error inside a 200 reply, which names its kind and has no status. */
const STATUSES: [RegExp, number][] = [
  [/rate.?limit|resource.exhausted/i, 429],
  [/overloaded/i, 529],
  [/authentication/i, 401],
  [/invalid.(request|prompt|argument)|policy/i, 400],
]

/** Reads an error in any of the shapes that providers use. `body` is parsed JSON or plain text. */
export function failureOf(status: number, body: unknown, headers: Record<string, string> = {}): Failure {
  const error = errorIn(body)
  // A gateway wraps what the provider behind it said.
  const { raw } = fieldsOf(fieldsOf(error).metadata)
  const inner = errorIn(typeof raw === 'string' ? (parseJson(raw) ?? raw) : raw)
  const text = [error, inner].map(textOf).filter(Boolean).join(': ')
  return {
    status,
    message: text.trim().slice(0, 2000) || `HTTP ${status}`,
    retryAfterS: retryAfterOf(headers, fieldsOf(error)),
    upstream: isFields(error) ? { ...error, ...fieldsOf(inner) } : undefined,
  }
}

export function failureInReply(error: unknown): Failure {
  const failure = failureOf(502, error)
  const { code, type, status } = failure.upstream ?? {}
  const given = Number(code)
  if (Number.isInteger(given) && given >= 400 && given < 600) return { ...failure, status: given }
  return { ...failure, status: STATUSES.find(([kind]) => kind.test([code, type, status].join()))?.[1] ?? 502 }
}

function errorIn(body: unknown): unknown {
  const outer = Array.isArray(body) ? body[0] : body
  return fieldsOf(outer).error ?? outer
}

function textOf(error: unknown): string {
  const { message, detail = fieldsOf(message).detail } = fieldsOf(error)
  // A validator's list repeats the input, in which any word may occur.
  const problems = listOf(detail).map(({ loc, msg, type }) => `${[loc].flat().join('.')}: ${stringOf(msg ?? type)}`)
  const known = stringOf(error) || stringOf(message) || stringOf(detail) || problems.join('; ')
  return known || (error ? JSON.stringify(error) : '')
}

function retryAfterOf(headers: Record<string, string>, { details }: Fields): number | undefined {
  const { 'retry-after-ms': ms = '', 'retry-after': value = '' } = headers
  const seconds = [
    Number.parseFloat(ms) / 1000,
    Number(value || Number.NaN),
    (Date.parse(value) - Date.now()) / 1000,
    ...listOf(details).map(({ retryDelay }) => Number.parseFloat(stringOf(retryDelay))),
  ]
  const given = seconds.find(Number.isFinite)
  return given === undefined ? undefined : Math.max(0, given)
}
