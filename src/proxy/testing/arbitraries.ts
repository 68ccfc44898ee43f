import fc from 'fast-check'

function placesIn(value: unknown, path: string[] = []): string[][] {
  const children = typeof value === 'object' && value !== null ? Object.entries(value) : []
  return [path, ...children.flatMap(([key, child]) => placesIn(child, [...path, key]))]
}

function replaced(value, [key, ...rest]: string[], replacement: unknown) {
  if (key === undefined) return replacement
  if (typeof value !== 'object' || value === null) return value
  const child = replaced(value[key], rest, replacement)
  return Array.isArray(value) ? Object.assign([...value], { [key]: child }) : { ...value, [key]: child }
}

/** A valid sample with a few parts removed, or swapped for junk or for its other parts. Pure noise gets nowhere. */
export function mutationsOf(sample: unknown) {
  const places = placesIn(sample)
  const parts = places.map((path) => path.reduce((value, key) => value[key], sample))
  const odd = [undefined, null, '', [], {}, [null], -1, 1e300, true, 'constructor', JSON.parse('{"__proto__":1}')]
  const junk = fc.oneof(fc.constantFrom(...odd), fc.constantFrom(...parts), fc.jsonValue({ maxDepth: 2 }))
  return fc
    .array(fc.tuple(fc.constantFrom(...places), junk), { minLength: 1, maxLength: 3 })
    .map((changes) => changes.reduce((value, [path, replacement]) => replaced(value, path, replacement), sample))
    .map((value) => JSON.stringify(value) ?? '')
}

/** Sizes at which to cut bytes up; they repeat. */
export const cuts = fc.array(fc.oneof(fc.integer({ min: 1, max: 4 }), fc.integer({ min: 1, max: 300 })), {
  minLength: 1,
})

export function* cutUp(text: string, sizes: number[]): Iterable<Uint8Array> {
  const bytes = Buffer.from(text)
  for (let at = 0, n = 0; at < bytes.length; at += sizes[n++ % sizes.length]) {
    yield bytes.subarray(at, at + sizes[n % sizes.length])
  }
}
