const MIN_BYTES = 128
const MAX_BYTES = 8192

/** Any fixed, well-mixed numbers do. A reader does not need them. */
const GEAR = Int32Array.from({ length: 256 }, (_, byte) => mixed(byte + 1))

export function mixed(value: number): number {
  const once = Math.imul(value ^ (value >>> 16), 0x85ebca6b)
  const twice = Math.imul(once ^ (once >>> 13), 0xc2b2ae35)
  return twice ^ (twice >>> 16)
}

/**
 * Cuts bytes where the last 32 of them say so, about every 400. So the same text gives the same pieces wherever it
 * stands, in whichever dialect, and nothing has to be parsed. A piece is a Latin-1 string, which a map can look up.
 */
export class Cutter {
  #hash = 0
  #open = ''

  push(bytes: Buffer, take: (piece: string) => void): void {
    let hash = this.#hash
    let from = 0
    let length = this.#open.length
    for (let at = 0; at < bytes.length; at++) {
      hash = ((hash << 1) + (GEAR[bytes[at] as number] as number)) | 0
      if (++length < MIN_BYTES || (hash >>> 24 !== 0 && length < MAX_BYTES)) continue
      take(this.#open + bytes.toString('latin1', from, at + 1))
      this.#open = ''
      from = at + 1
      length = 0
    }
    this.#open += bytes.toString('latin1', from)
    this.#hash = hash
  }

  end(take: (piece: string) => void): void {
    if (this.#open) take(this.#open)
  }
}
