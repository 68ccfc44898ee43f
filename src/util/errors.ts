/** A problem that the user can fix. The message names the cause and the fix, so it is shown without a stack. */
export class LabError extends Error {
  override readonly name = 'LabError'
  /** Stable, in upper snake case, for programs to match on. */
  readonly code: string

  constructor(code: string, message: string, options?: ErrorOptions) {
    super(message, options)
    this.code = code
  }
}

export function messageOf(error: unknown): string {
  return error instanceof Error ? error.message : String(error)
}

/** The `code` of a Node system error or a `LabError`. */
export function codeOf(error: unknown): string | undefined {
  return error instanceof Error && 'code' in error && typeof error.code === 'string' ? error.code : undefined
}
