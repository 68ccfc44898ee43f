import { memoize } from '../../src/util/memoize.ts'
import type { SplitBody } from './model.ts'
import { Shared } from './pack.ts'

/** Every request repeats the history. This keeps each message once, however many requests hold it. */
export class Pieces {
  readonly all: unknown[] = []
  readonly #item = memoize((json: string) => this.all.push(JSON.parse(json)) - 1)
  readonly #tools = memoize((json: string) => this.all.push(new Shared(JSON.parse(json))) - 1)

  split(body: object): SplitBody {
    const place = (value: unknown): number => this.#item(JSON.stringify(value))
    return Object.entries(body).map(([field, value]) => {
      if (field === 'tools') return [field, this.#tools(JSON.stringify(value))]
      return [field, Array.isArray(value) ? value.map(place) : place(value)]
    })
  }
}
