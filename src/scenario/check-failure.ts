import { inspect } from 'node:util'

const BRIEF_LENGTH = 160

/** A value on one short line, with control characters escaped. */
export function brief(value: unknown): string {
  const text = inspect(value, { breakLength: Infinity, compact: true, depth: 3, maxArrayLength: 12 })
  return text.length > BRIEF_LENGTH ? `${text.slice(0, BRIEF_LENGTH)}…` : text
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
