import { brief } from '../../scenario/check-failure.ts'

interface Matcher {
  asymmetricMatch(value: unknown): boolean
}

const isRecord = (value: unknown): value is Record<string, unknown> =>
  typeof value === 'object' && value !== null && !Array.isArray(value)

const isMatcher = (value: unknown): value is Matcher => isRecord(value) && typeof value.asymmetricMatch === 'function'

/**
 * The first difference between JSON data and what is expected of it, or undefined. `expected` may hold regular
 * expressions and Vitest's asymmetric matchers. With `partial`, objects may have further keys.
 */
export function mismatch(expected: unknown, actual: unknown, partial = false, path = ''): string | undefined {
  const differs = (wanted: string, received: string): string =>
    `${path ? `${path}: ` : ''}expected ${wanted}, received ${received}`

  if (Array.isArray(expected) && Array.isArray(actual)) {
    if (expected.length !== actual.length) return differs(`${expected.length} items`, String(actual.length))
    return expected.map((item, index) => mismatch(item, actual[index], partial, `${path}[${index}]`)).find(Boolean)
  }
  if (isRecord(expected) && isRecord(actual) && !isMatcher(expected) && !(expected instanceof RegExp)) {
    const own = (key: string): unknown => (Object.hasOwn(actual, key) ? actual[key] : undefined)
    const inner = Object.entries(expected)
      .map(([key, value]) => mismatch(value, own(key), partial, path ? `${path}.${key}` : key))
      .find(Boolean)
    const extra = partial ? undefined : Object.keys(actual).find((key) => !Object.hasOwn(expected, key))
    return inner ?? (extra === undefined ? undefined : differs('no other keys', brief(extra)))
  }
  return same(expected, actual) ? undefined : differs(show(expected), show(actual))
}

function same(expected: unknown, actual: unknown): boolean {
  if (isMatcher(expected)) return expected.asymmetricMatch(actual)
  if (expected instanceof RegExp) return typeof actual === 'string' && actual.search(expected) >= 0
  if (typeof expected !== 'bigint') return expected === actual
  const exact = typeof actual === 'bigint' || typeof actual === 'string' || Number.isSafeInteger(actual)
  return exact && String(actual) === String(expected)
}

function show(value: unknown): string {
  if (value === undefined) return 'nothing'
  return typeof value === 'bigint' ? String(value) : brief(value)
}
