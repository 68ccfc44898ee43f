/** Adds up the time during which at least one call is waiting. */
export class WaitClock {
  #total = 0
  #waiting = 0
  #since = 0

  get elapsedMs(): number {
    return this.#total + (this.#waiting ? performance.now() - this.#since : 0)
  }

  async wait(over: Promise<unknown>): Promise<void> {
    if (this.#waiting++ === 0) this.#since = performance.now()
    try {
      await over
    } finally {
      if (--this.#waiting === 0) this.#total += performance.now() - this.#since
    }
  }
}
