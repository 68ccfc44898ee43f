import { brief } from '../../scenario/check-failure.ts'
import { nonBlankLines } from '../../scenario/tree.ts'
import type { Finding, MatcherContext } from './match.ts'

/** Such as `expect.stringContaining('x')`. */
interface AsymmetricMatcher {
  asymmetricMatch(other: unknown): boolean
}

export type ExpectedText = string | RegExp | AsymmetricMatcher
export type ExpectedLines = readonly ExpectedText[]

const DIFF_CONTEXT_LINES = 20
const DIFF_WIDTH = 2000
const LEAD_IN = 40

export function fits(text: string, expected: ExpectedText): boolean {
  if (typeof expected === 'string') return text === expected
  if (expected instanceof RegExp) return text.search(expected) >= 0
  if (isAsymmetric(expected)) return expected.asymmetricMatch(text)
  throw new TypeError(`Expected text must be a string, a RegExp or an asymmetric matcher, not ${brief(expected)}.`)
}

export function wording(expected: unknown): string {
  if (!isAsymmetric(expected)) return brief(expected)
  return 'sample' in expected ? `${expected} ${brief(expected.sample)}` : String(expected)
}

/** Where a text first departs from the whole text, the pattern or the lines that it should be. */
export function textDifference(
  subject: string,
  text: string,
  expected: ExpectedText | ExpectedLines,
): Finding | undefined {
  if (isLines(expected)) return lineDifference(subject, nonBlankLines(text), expected)
  if (typeof expected === 'string') return lineDifference(subject, linesOf(text), linesOf(expected))
  if (fits(text.trimEnd(), expected) || fits(text, expected)) return undefined
  return { subject, expected: wording(expected), received: brief(text) }
}

/** The first place at which a JSON value departs from the expected one. */
export function jsonDifference(
  context: MatcherContext,
  actual: unknown,
  expected: unknown,
  path = '$',
): Finding | undefined {
  if (actual === expected) return undefined
  if (isContainer(actual) && isContainer(expected) && Array.isArray(actual) === Array.isArray(expected)) {
    for (const key of new Set([...Object.keys(expected), ...Object.keys(actual)])) {
      const step = Array.isArray(actual) ? `[${key}]` : /^\w{1,40}$/.test(key) ? `.${key}` : `[${brief(key)}]`
      const difference = jsonDifference(context, own(actual, key), own(expected, key), path + step)
      if (difference) return difference
    }
    return undefined
  }
  if (context.equals(actual, expected)) return undefined
  return {
    subject: path,
    expected: expected === undefined ? 'nothing' : wording(expected),
    received: actual === undefined ? 'nothing' : brief(actual),
  }
}

function lineDifference(subject: string, actual: readonly string[], expected: ExpectedLines): Finding | undefined {
  let index = expected.findIndex((line, at) => actual[at] === undefined || !fits(actual[at], line))
  if (index < 0 && actual.length === expected.length) return undefined
  if (index < 0) index = expected.length
  const skip = sharedStart(actual[index], expected[index])
  const show = (line: ExpectedText | undefined): string => {
    if (line === undefined) return 'no more lines'
    return wording(skip > 0 ? `…${String(line).slice(skip)}` : line)
  }
  const excerpt = (lines: ExpectedLines): string =>
    lines
      .slice(Math.max(0, index - DIFF_CONTEXT_LINES), index + DIFF_CONTEXT_LINES)
      .map((line) => (typeof line === 'string' ? line.slice(0, DIFF_WIDTH) : wording(line)))
      .join('\n')
  return {
    subject: `${subject}, line ${index + 1}`,
    expected: show(expected[index]),
    received: show(actual[index]),
    values: { expected: excerpt(expected), actual: excerpt(actual) },
  }
}

/** How much to drop from two long lines so that their difference shows in a short message. */
function sharedStart(actual: string | undefined, expected: ExpectedText | undefined): number {
  if (actual === undefined || typeof expected !== 'string') return 0
  let length = 0
  while (length < actual.length && actual[length] === expected[length]) length++
  return length > 3 * LEAD_IN ? length - LEAD_IN : 0
}

function linesOf(text: string): string[] {
  return text.trimEnd().split(/\r?\n/)
}

function own(container: Record<string, unknown>, key: string): unknown {
  return Object.hasOwn(container, key) ? container[key] : undefined
}

function isLines(expected: ExpectedText | ExpectedLines): expected is ExpectedLines {
  return Array.isArray(expected)
}

function isAsymmetric(value: unknown): value is AsymmetricMatcher {
  return typeof (value as Partial<AsymmetricMatcher> | null | undefined)?.asymmetricMatch === 'function'
}

function isContainer(value: unknown): value is Record<string, unknown> {
  return Array.isArray(value) || (Object.prototype.toString.call(value) === '[object Object]' && !isAsymmetric(value))
}
