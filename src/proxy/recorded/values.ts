/** An agent makes up ids and folders anew on each run, and the recorded replies name the old ones. */
import type { Line } from './lines.ts'
import type { Place, RecordedCall } from './recording.ts'

/** A shorter value, such as a process id, could be any number, so it counts only as an argument named like `id`. */
const DISTINCTIVE = 6

function patternOf(value: string): string {
  const literal = value.replace(/[^\w]/g, String.raw`\$&`)
  if (value.length < DISTINCTIVE) return String.raw`(?<=[iI][dD]": ?"?)${literal}(?=[",}\s])`
  return String.raw`(?:(?<![a-zA-Z\d])|(?<=\\[nt]))${literal}(?![a-zA-Z\d])`
}

export function uses(text: string, value: string): boolean {
  return text.includes(value) && new RegExp(patternOf(value)).test(text)
}

/** Every value in some lines, with its place. */
export function* placesIn(lines: readonly Line[]): Generator<Place & { value: string }> {
  const counts = new Map<string, number>()
  for (const { hash, values } of lines) {
    if (values.length === 0) continue
    const nth = counts.get(hash) ?? 0
    counts.set(hash, nth + 1)
    for (const [index, value] of values.entries()) yield { value, line: hash, nth, index }
  }
}

/** Learns what stands today in place of each recorded value, and puts it into the replies. */
export class Values {
  readonly #today = new Map<string, string>()

  learn(recorded: RecordedCall['values'] = [], lines: readonly Line[]): void {
    for (const { value, line, nth, index } of recorded) {
      const today = lines.filter(({ hash }) => hash === line)[nth]?.values[index]
      if (today !== undefined && today !== value) this.#today.set(value, today)
    }
  }

  update(text: string): string {
    if (this.#today.size === 0) return text
    const longestFirst = [...this.#today.keys()].sort((a, b) => b.length - a.length)
    return text.replace(new RegExp(longestFirst.map(patternOf).join('|'), 'g'), (old) => this.#today.get(old) ?? old)
  }
}
