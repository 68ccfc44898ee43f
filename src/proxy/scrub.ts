const MASK = '[redacted]'
/** Local servers take placeholder keys such as `x` or `ollama`; scrubbing those would corrupt every reply. */
const MIN_SECRET_LENGTH = 8

/** Each secret as it is, and as JSON and URLs spell it. Longest first, since one may contain another. */
function spellingsOf(secrets: readonly string[]): string[] {
  const spellings = secrets
    .filter((secret) => secret.length >= MIN_SECRET_LENGTH)
    .flatMap((secret) => {
      const json = JSON.stringify(secret).slice(1, -1)
      return [secret, json, json.replaceAll('/', '\\/'), encodeURIComponent(secret)]
    })
  return [...new Set(spellings)].sort((a, b) => b.length - a.length)
}

interface Spelled {
  spellings: string[]
  /** Finds the first two characters of any, or the first at the end of the text. Most pieces have neither. */
  start: RegExp
}

const known = new WeakMap<readonly string[], Spelled>()

function spelled(secrets: readonly string[]): Spelled {
  const spellings = spellingsOf(secrets)
  const unit = (text: string, at: number): string => `\\u${text.charCodeAt(at).toString(16).padStart(4, '0')}`
  const starts = spellings.map((each) => `${unit(each, 0)}(?:${unit(each, 1)}|$)`)
  return { spellings, start: new RegExp([...new Set(starts), '(?!)'].join('|')) }
}

export function scrubText(text: string, secrets: readonly string[]): string {
  return new Scrubber(secrets).whole(text)
}

/** Scrubs text that arrives in pieces. It holds back only an ending that could be the start of a secret. */
export class Scrubber {
  readonly #spellings: string[]
  readonly #start: RegExp
  #held = ''
  /** Whether anything has been scrubbed. */
  found = false

  constructor(secrets: readonly string[]) {
    const found = known.get(secrets) ?? spelled(secrets)
    known.set(secrets, found)
    this.#spellings = found.spellings
    this.#start = found.start
  }

  get holding(): boolean {
    return this.#held !== ''
  }

  isIn(text: string | Buffer): boolean {
    return this.#spellings.some((spelling) => text.includes(spelling))
  }

  whole(text: string): string {
    let clean = text
    for (const spelling of this.#spellings) {
      if (!clean.includes(spelling)) continue
      this.found = true
      // A key of digits can occur inside a JSON number, which has to stay one.
      clean = clean.replaceAll(spelling, /^\d+$/.test(spelling) ? '9'.repeat(spelling.length) : MASK)
    }
    return clean
  }

  push(piece: string): string {
    if (!this.#held && !this.#start.test(piece)) return piece
    if (!piece) return ''
    const text = this.#held + piece
    const cut = this.#safeLength(text)
    this.#held = text.slice(cut)
    return this.whole(text.slice(0, cut))
  }

  flush(): string {
    const rest = this.whole(this.#held)
    this.#held = ''
    return rest
  }

  /** Where text can be cut without going through a secret, whole or begun. */
  #safeLength(text: string): number {
    let cut = text.length
    for (let before = -1; before !== cut; ) {
      before = cut
      for (const spelling of this.#spellings) {
        const first = spelling.charAt(0)
        let at = text.indexOf(first, cut - spelling.length + 1)
        while (at !== -1 && at < cut && !spelling.startsWith(text.slice(at, at + spelling.length))) {
          at = text.indexOf(first, at + 1)
        }
        if (at !== -1 && at < cut) cut = at
      }
    }
    return cut
  }
}
