import { memoize } from '../../../src/util/memoize.ts'
import { Shared } from '../pack.ts'
import type { SplitBody } from './model.ts'

/** Every request repeats the history. This keeps each message once, however many requests hold it. */
export class Pieces {
  readonly all: unknown[] = []
  readonly #item = memoize((json: string) => this.all.push(JSON.parse(json)) - 1)
  readonly #tools = memoize((json: string) => this.all.push(new Shared(JSON.parse(json))) - 1)
  readonly #seen = new WeakMap<object, number>()

  split(body: object): SplitBody {
    return Object.entries(body).map(([field, value]) => {
      if (field === 'tools') return [field, this.#tools(JSON.stringify(value))]
      return [field, Array.isArray(value) ? runsOf(value.map((item) => this.#place(item))) : this.#place(value)]
    })
  }

  #place(value: unknown): number {
    if (typeof value !== 'object' || value === null) return this.#item(JSON.stringify(value))
    const place = this.#seen.get(value) ?? this.#item(JSON.stringify(value))
    this.#seen.set(value, place)
    return place
  }
}

function runsOf(places: readonly number[]): [from: number, count: number][] {
  const runs: [number, number][] = []
  for (const place of places) {
    const last = runs.at(-1)
    if (last && last[0] + last[1] === place) last[1]++
    else runs.push([place, 1])
  }
  return runs
}
