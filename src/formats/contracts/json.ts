import { parse, splitNumber } from 'lossless-json'

const MAX_DEPTH = 64

/** JSON in which an integer past 2^53 becomes a bigint, however it is spelled. A key given twice is an error. */
export function parseExact(text: string): unknown {
  const tooDeep = new SyntaxError(`Nested more than ${MAX_DEPTH} deep`)
  let value: unknown
  try {
    value = parse(text, null, exactNumber)
  } catch (error) {
    throw error instanceof RangeError ? tooDeep : error
  }
  if (contains(value, (_, depth) => depth > MAX_DEPTH)) throw tooDeep
  return value
}

function exactNumber(text: string): number | bigint {
  const number = Number(text)
  if (!Number.isFinite(number) || Math.abs(number) <= Number.MAX_SAFE_INTEGER) return number
  const { sign, digits, exponent } = splitNumber(text)
  return digits.length > exponent + 1 ? number : BigInt(sign + digits.padEnd(exponent + 1, '0'))
}

/** Whether a value, or anything inside it, passes a test. */
export function contains(value: unknown, test: (part: unknown, depth: number) => boolean, depth = 0): boolean {
  if (test(value, depth)) return true
  if (typeof value !== 'object' || value === null) return false
  return Object.values(value).some((part) => contains(part, test, depth + 1))
}

/** JSON that any parser reads without loss: a bigint becomes a string of digits. */
export function portableJson(value: unknown): string {
  return JSON.stringify(value, (_, part: unknown) => (typeof part === 'bigint' ? String(part) : part))
}
