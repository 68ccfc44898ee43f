/** Model providers accept 64 characters in a tool's name; this leaves room to tell two apart. */
const MAX_LENGTH = 60

/** Gives each item a name that any agent and provider accepts, and that no other item has. */
export function uniqueNames<T>(items: readonly T[], nameOf: (item: T) => string): Map<string, T> {
  const named = new Map<string, T>()
  for (const item of items) {
    const safe = nameOf(item)
      .replace(/[^\w-]/g, '_')
      .slice(0, MAX_LENGTH)
    let name = safe
    for (let copy = 2; named.has(name); copy++) name = `${safe}_${copy}`
    named.set(name, item)
  }
  return named
}
