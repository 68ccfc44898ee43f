import type { Halt, ProxyOptions, ProxySummary } from './types.ts'

const FINAL: readonly Halt['kind'][] = ['turns', 'tokens', 'cost', 'budget', 'storage']
/** Calls that come to nothing use no turn, so something else has to end an agent's retries. */
const MAX_LOST_IN_A_ROW = 5

/** What went wrong between the agent and the model, for whoever decides on the blame. */
export class Faults {
  readonly summary: ProxySummary = {}
  readonly halted: Promise<Halt>
  readonly #scrub: (text: string) => string
  readonly #onFault: ProxyOptions['onFault']
  #lostInARow = 0
  /** The doubt that a later answer does not lift. */
  #lasting: Halt | undefined
  #resolveHalted: (halt: Halt) => void = () => {}

  constructor(scrub: (text: string) => string, onFault: ProxyOptions['onFault']) {
    this.#scrub = scrub
    this.#onFault = onFault
    this.halted = new Promise((resolve) => {
      this.#resolveHalted = resolve
    })
  }

  /** The first halt stands. */
  halt({ kind, message }: Halt): void {
    const halt = { kind, message: this.#scrub(message) }
    if (this.#onFault && !FINAL.includes(kind)) this.#onFault(halt)
    else {
      this.summary.halt ??= halt
      this.#resolveHalted(halt)
    }
  }

  replyBroke(message: string): void {
    this.summary.brokenStream ??= this.#scrub(message)
    this.#lost(`replies in a row broke off (${message})`)
  }

  /** The agent gave up on a provider that had said nothing, or was failing. */
  unanswered(seconds: number): void {
    const what = `The upstream left a call unanswered for ${seconds.toFixed(1)} s, until the agent gave up on it.`
    this.summary.doubt ??= {
      kind: 'upstream-error',
      message: `${what} Check that it is healthy.`,
      despiteLimits: false,
    }
    this.#lost('calls in a row went unanswered')
  }

  /** The agent was told of a refusal that is not shown to be its doing. One that is not `lasting` can be got past. */
  refused({ kind, message }: Halt, lasting: boolean): void {
    const doubt = { kind, message: this.#scrub(message) }
    if (lasting) this.#lasting ??= doubt
    this.summary.doubt = { ...doubt, despiteLimits: !lasting }
  }

  answered(kind: 'turn' | 'side'): void {
    this.#lostInARow = 0
    if (kind === 'side' || !this.summary.doubt) return
    if (this.#lasting) this.summary.doubt = { ...this.#lasting, despiteLimits: false }
    else delete this.summary.doubt
  }

  #lost(what: string): void {
    if (++this.#lostInARow < MAX_LOST_IN_A_ROW) return
    this.halt({
      kind: 'upstream-error',
      message: `${this.#lostInARow} ${what}. Check the upstream, or try again later.`,
    })
  }
}
