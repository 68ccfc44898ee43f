export interface MatcherContext {
  isNot: boolean
  equals(actual: unknown, expected: unknown): boolean
}

export interface Match {
  pass: boolean
  message(): string
  expected: unknown
  actual: unknown
}

/** What was expected and what was received, in words. `values` are what Vitest shows a diff of, if not the words. */
export interface Finding {
  subject: string
  expected: string
  received: string
  values?: { expected: unknown; actual: unknown }
}

/** The message is one line that stands alone, because it is stored as the case's reason. */
export function match(pass: boolean, { subject, expected, received, values }: Finding): Match {
  return {
    pass,
    message: () => `${subject}: expected ${expected}, received ${received}`,
    ...(values ?? { expected, actual: received }),
  }
}
