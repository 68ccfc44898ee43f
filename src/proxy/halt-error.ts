import type { Halt, HaltKind } from './types.ts'

/** Thrown by a model source when the attempt cannot go on. */
export class HaltError extends Error implements Halt {
  override readonly name = 'HaltError'
  readonly kind: HaltKind

  constructor(kind: HaltKind, message: string) {
    super(message)
    this.kind = kind
  }
}
