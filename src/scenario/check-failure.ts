import { inspect } from 'node:util'

const BRIEF_LENGTH = 160

/** A value on one short line, with control characters escaped. */
export function brief(value: unknown): string {
  const text = inspect(value, { breakLength: Infinity, compact: true, depth: 3, maxArrayLength: 12 })
  return text.length > BRIEF_LENGTH ? `${text.slice(0, BRIEF_LENGTH)}…` : text
}

/** Chai's and Node's assertion errors go by name; those of custom matchers only by their fields. */
export function isAssertion(error: unknown): error is Error {
  return error instanceof Error && (error.name === 'AssertionError' || ('expected' in error && 'actual' in error))
}

/** The agent's work is wrong. Its name fails the case, and Vitest shows `expected` against `actual`. */
export class CheckFailure extends Error {
  override readonly name = 'AssertionError'
  readonly expected: unknown
  readonly actual: unknown

  constructor(message: string, expected: unknown, actual: unknown) {
    super(message)
    this.expected = expected
    this.actual = actual
  }
}
