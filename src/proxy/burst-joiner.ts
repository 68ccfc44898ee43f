const GAP_MS = 1
const MAX_HELD_CHARS = 16 * 1024

/** Passes text on at once after a pause, and once a millisecond in a burst, since each write wakes other processes. */
export class BurstJoiner {
  readonly #write: (text: string) => void
  #held = ''
  #wroteAt = Number.NEGATIVE_INFINITY
  #timer: NodeJS.Timeout | undefined

  constructor(write: (text: string) => void) {
    this.#write = write
  }

  add(text: string): void {
    this.#held += text
    if (performance.now() - this.#wroteAt >= GAP_MS || this.#held.length >= MAX_HELD_CHARS) this.#flush()
    else this.#timer ??= setTimeout(() => this.#flush(), GAP_MS)
  }

  /** What has not been written, and now will not be. */
  take(): string {
    const held = this.#held
    clearTimeout(this.#timer)
    this.#timer = undefined
    this.#held = ''
    return held
  }

  #flush(): void {
    this.#wroteAt = performance.now()
    this.#write(this.take())
  }
}
