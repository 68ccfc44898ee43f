export interface Random {
  /** From `min` to `max`, both included. */
  int(min: number, max: number): number
  pick<T>(items: readonly T[]): T
  chance(probability: number): boolean
}

/** The same numbers for the same seed, on every machine: a Lehmer generator, whose products are exact in a double. */
export function seeded(seed: number): Random {
  const modulus = 2 ** 31 - 1
  let state = seed
  const next = (): number => {
    state = (state * 48_271) % modulus
    return state / modulus
  }
  const int = (min: number, max: number): number => min + Math.floor(next() * (max - min + 1))
  return {
    int,
    pick: <T>(items: readonly T[]): T => items[int(0, items.length - 1)] as T,
    chance: (probability) => next() < probability,
  }
}
