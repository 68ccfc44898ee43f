interface Span {
  from: number
  to: number
}

/** Adds up the time that is not the agent's. Where two calls lose the same moment, it counts once. */
export class WaitClock {
  readonly #spans: Span[] = []

  get elapsedMs(): number {
    const now = performance.now()
    let [total, reached] = [0, 0]
    for (const { from, to } of this.#spans.toSorted((a, b) => a.from - b.from)) {
      const end = Math.min(to, now)
      total += Math.max(0, end - Math.max(from, reached))
      reached = Math.max(reached, end)
    }
    return total
  }

  /** For time that turns out to have been lost, from a reading of `performance.now()` until now. */
  lostSince(from: number): void {
    this.#spans.push({ from, to: performance.now() })
  }

  async wait(over: Promise<unknown>): Promise<void> {
    const span = { from: performance.now(), to: Infinity }
    this.#spans.push(span)
    try {
      await over
    } finally {
      span.to = performance.now()
    }
  }
}
