import type { StartedProxy } from '../proxy/types.ts'
import type { End } from './fault-table.ts'

/** Decides when an agent has to stop: at its time limit, when the proxy halts, or when the user cancels. */
export class StopWatch {
  startedAt?: number
  /** The first reason to stop that came while the agent ran. */
  stoppedBy?: End
  readonly #controller = new AbortController()
  readonly #proxy: StartedProxy
  readonly #limitSeconds: number
  readonly #cancel: AbortSignal
  #timer?: NodeJS.Timeout
  #ended = false

  constructor(proxy: StartedProxy, limitSeconds: number, cancel: AbortSignal) {
    this.#proxy = proxy
    this.#limitSeconds = limitSeconds
    this.#cancel = cancel
  }

  begin(): AbortSignal {
    this.startedAt = Date.now()
    void this.#proxy.halted.then(({ kind, message }) => this.#stop({ ending: kind, cause: message }))
    if (this.#cancel.aborted) this.#onCancel()
    this.#cancel.addEventListener('abort', this.#onCancel)
    if (this.#limitSeconds > 0) this.#watch(performance.now() + this.#limitSeconds * 1000)
    return this.#controller.signal
  }

  end(): void {
    this.#ended = true
    clearTimeout(this.#timer)
    this.#cancel.removeEventListener('abort', this.#onCancel)
  }

  /**
   * Time lost to the provider is not the agent's, so it moves the deadline. Whether a call that is silent at the deadline
   * is such a loss shows only later: when the model answers, when it fails, or when it has taken half of the limit.
   */
  #watch(deadline: number): void {
    const left = deadline + this.#proxy.waitedMs() - performance.now()
    const silentMs = this.#proxy.silentMs()
    if (left <= 0 && silentMs >= this.#limitSeconds * 500) {
      const what = `The upstream had sent no answer for ${Math.round(silentMs / 1000)} s when the time limit of ${this.#limitSeconds} s had passed.`
      this.#stop({ ending: 'upstream-error', cause: `${what} Check that it is healthy, or raise LAB_ATTEMPT_TIMEOUT.` })
    } else if (left > 0 || silentMs > -left) this.#timer = setTimeout(() => this.#watch(deadline), Math.max(left, 20))
    else this.#stop({ ending: 'timeout', cause: `Stopped at the time limit of ${this.#limitSeconds} s.` })
  }

  readonly #onCancel = (): void => this.#stop({ ending: 'cancelled', cause: 'The run was interrupted.' })

  #stop(end: End): void {
    if (this.#ended) return
    this.stoppedBy ??= end
    this.#controller.abort()
  }
}
