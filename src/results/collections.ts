export function sum<T>(items: readonly T[], value: (item: T) => number | null | undefined): number {
  return items.reduce((total, item) => total + (value(item) ?? 0), 0)
}

/** Null when none is known. */
export function largest(values: readonly (number | null)[]): number | null {
  return values.reduce((most, value) => (value !== null && (most === null || value > most) ? value : most), null)
}

/** `Map.groupBy`, which Node 20 lacks. */
export function groupBy<T, Key>(items: Iterable<T>, keyOf: (item: T) => Key): Map<Key, [T, ...T[]]> {
  const groups = new Map<Key, [T, ...T[]]>()
  for (const item of items) {
    const key = keyOf(item)
    const group = groups.get(key)
    if (group) group.push(item)
    else groups.set(key, [item])
  }
  return groups
}

/** The same order on every machine, whatever its locale. */
export function byText(a: string, b: string): number {
  return Number(a > b) - Number(a < b)
}

/** Each value once, sorted. */
export function distinct(values: readonly (string | undefined)[]): string[] {
  return [...new Set(values)].filter((value) => value !== undefined).sort()
}
