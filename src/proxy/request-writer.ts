import type { Fields } from '../wire/json.ts'

interface Part {
  value: unknown
  bytes: Buffer
}

const COMMA = Buffer.from(',')

/**
 * Gives the bytes of `JSON.stringify` for one agent's requests. Each repeats the last one's tools and history, and
 * comparing those takes a fraction of the time of writing them again. A body must not change once it is given.
 */
export class RequestWriter {
  /** The last request's fields: each item of a list, and any other value whole. */
  #last = new Map<string, Part[]>()

  bytesOf(body: Fields): Buffer {
    const last = this.#last
    const pieces: Buffer[] = []
    let syntax = '{'
    this.#last = new Map()
    for (const [name, value] of Object.entries(body)) {
      if (value === undefined) continue
      const isList = Array.isArray(value)
      const parts = (isList ? value : [value]).map((item, at) => partOf(item, last.get(name)?.[at]))
      pieces.push(Buffer.from(`${syntax}${this.#last.size ? ',' : ''}${JSON.stringify(name)}:${isList ? '[' : ''}`))
      for (const [at, { bytes }] of parts.entries()) pieces.push(...(at ? [COMMA, bytes] : [bytes]))
      syntax = isList ? ']' : ''
      this.#last.set(name, parts)
    }
    return Buffer.concat([...pieces, Buffer.from(`${syntax}}`)])
  }
}

function partOf(value: unknown, before: Part | undefined): Part {
  return before && isSame(before.value, value) ? before : { value, bytes: Buffer.from(JSON.stringify(value ?? null)) }
}

/** With the keys in the same order, which `isDeepStrictEqual` does not ask for. */
function isSame(one: unknown, other: unknown): boolean {
  if (typeof one !== 'object' || typeof other !== 'object' || !one || !other) return one === other
  const keys = Object.keys(one)
  const otherKeys = Object.keys(other)
  if (keys.length !== otherKeys.length || Array.isArray(one) !== Array.isArray(other)) return false
  return keys.every((key, at) => key === otherKeys[at] && isSame((one as Fields)[key], (other as Fields)[key]))
}
