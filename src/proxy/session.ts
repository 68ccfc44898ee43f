import type { Adaptation } from './adaptations.ts'
import { CallMemory } from './call-memory.ts'
import { Limits } from './limits.ts'
import { Recorder } from './recorder.ts'
import { RequestBodies } from './request-body.ts'
import { Scrubber } from './scrub.ts'
import type { Halt, ProxyOptions, ProxySummary } from './types.ts'
import { WaitClock } from './wait-clock.ts'

const FINAL: readonly Halt['kind'][] = ['turns', 'tokens', 'cost', 'budget', 'storage']
/** Broken replies use no turn, so something else has to end an agent's retries. */
const MAX_BROKEN_IN_A_ROW = 5

/** What the calls to one proxy share. */
export class Session {
  readonly options: ProxyOptions
  readonly summary: ProxySummary = {}
  readonly halted: Promise<Halt>
  readonly recorder: Recorder
  readonly limits: Limits
  readonly scrubber: Scrubber
  readonly memory = new CallMemory()
  readonly bodies = new RequestBodies()
  readonly waits = new WaitClock()
  /** The changes that this upstream has asked for so far. */
  readonly adaptations = new Set<Adaptation>()
  #toolsOffered: boolean
  #brokenInARow = 0
  #resolveHalted: (halt: Halt) => void = () => {}

  constructor(options: ProxyOptions) {
    this.options = options
    this.#toolsOffered = options.expectsTools ?? false
    this.halted = new Promise((resolve) => {
      this.#resolveHalted = resolve
    })
    this.scrubber = new Scrubber(options.secrets)
    this.limits = new Limits(options, this.waits)
    this.recorder = new Recorder(options.traceDir, options.secrets, (halt) => this.halt(halt))
  }

  kindOf(offersTools: boolean): 'turn' | 'side' {
    this.#toolsOffered ||= offersTools
    return offersTools || !this.#toolsOffered ? 'turn' : 'side'
  }

  /** The first halt stands. */
  halt({ kind, message }: Halt): void {
    const halt = { kind, message: this.scrubber.whole(message) }
    if (this.options.onFault && !FINAL.includes(kind)) this.options.onFault(halt)
    else {
      this.summary.halt ??= halt
      this.#resolveHalted(halt)
    }
  }

  replyBroke(message: string): void {
    this.summary.brokenStream ??= this.scrubber.whole(message)
    if (++this.#brokenInARow < MAX_BROKEN_IN_A_ROW) return
    const what = `${this.#brokenInARow} replies in a row broke off (${message})`
    this.halt({ kind: 'upstream-error', message: `${what}. Check the upstream, or try again later.` })
  }

  replyEnded(): void {
    this.#brokenInARow = 0
  }
}
