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

/** The connection to the upstream could not be made, or was lost before a reply began. */
export class ConnectionError extends HaltError {
  /** Something has accepted a connection at this address, so it is an outage and not a mistake. */
  readonly wasReached: boolean

  constructor(message: string, wasReached: boolean) {
    super('unreachable', message)
    this.wasReached = wasReached
  }
}
