import { LabError } from '../../../util/errors.ts'
import { offload } from '../../../util/offload.ts'
import type { Expectation, Pattern } from '../types.ts'
import { jsonObjectsIn } from './json-objects.ts'
import { search } from './search.ts'

/** Nearly every search ends at once. A longer one moves off the event loop that times model calls. */
const INLINE_MS = 25
const LIMIT_MS = 3000

/** What is asked for, to follow "The response should". */
export function describe(expectation: Expectation): string {
  if (expectation.kind === 'text') return `contain ${JSON.stringify(expectation.spellings[0])}`
  if (expectation.kind === 'object') return `contain ${expectation.spelling}`
  return `${expectation.present ? '' : 'not '}match /${expectation.pattern.written}/`
}

export async function isMet(expectation: Expectation, response: string): Promise<boolean> {
  if (expectation.kind === 'text') return expectation.spellings.some((spelling) => response.includes(spelling))
  if (expectation.kind === 'pattern') return (await occurs(expectation.pattern, response)) === expectation.present
  if (response.includes(expectation.spelling)) return true
  const wanted = JSON.parse(exactly(expectation.spelling))
  return [...jsonObjectsIn(response, exactly)].some((object) => holds(object, wanted))
}

async function occurs(pattern: Pattern, text: string): Promise<boolean> {
  const found =
    search({ pattern, text, limitMs: INLINE_MS }) ??
    (await offload<boolean | undefined>(new URL('./search.ts', import.meta.url), 'search', {
      pattern,
      text,
      limitMs: LIMIT_MS,
    }))
  if (found !== undefined) return found
  throw new LabError(
    'PATTERN_TOO_SLOW',
    `The pattern /${pattern.written}/ was stopped after ${LIMIT_MS / 1000} s on this response. Rewrite it without nested repeats, such as (a+)+.`,
  )
}

/** Quotes long integers, which parsing would round until unequal ones were equal. */
function exactly(json: string): string {
  return json.replace(/"[^"\\]*(?:\\.[^"\\]*)*"|-?[\d.]+(?:e[+-]?\d+)?/gi, (token) =>
    /^-?\d{16,}$/.test(token) ? `"#${token}"` : token,
  )
}

function isObject(value: unknown): value is Record<string, unknown> {
  return typeof value === 'object' && value !== null
}

/** Whether the value, or one inside it, fits. */
function holds(value: unknown, wanted: unknown): boolean {
  return isObject(value) && (fits(value, wanted) || Object.values(value).some((inner) => holds(inner, wanted)))
}

/** An object may have keys beyond those wanted; a list may not have more items. */
function fits(value: unknown, wanted: unknown): boolean {
  if (!isObject(wanted) || !isObject(value)) return value === wanted
  if (Array.isArray(wanted) ? !Array.isArray(value) || value.length !== wanted.length : Array.isArray(value))
    return false
  return Object.entries(wanted).every(([key, inner]) => fits(value[key], inner))
}
