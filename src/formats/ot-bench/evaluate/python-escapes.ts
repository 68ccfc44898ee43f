const CONTROLS: Record<string, number> = { a: 7, b: 8, f: 12, n: 10, r: 13, t: 9, v: 11 }
const UNICODE_SETS: Record<string, string> = {
  d: '\\p{Nd}',
  w: '\\p{L}\\p{N}_',
  s: '\\t-\\r\\x1c-\\x20\\x85\\xa0\\u1680\\u2000-\\u200a\\u2028\\u2029\\u202f\\u205f\\u3000',
}
const ASCII_SETS: Record<string, string> = { d: '0-9', w: 'A-Za-z0-9_', s: '\\t-\\r ' }

/** An escape or a single character, as Python reads it inside a set. */
export const CHARACTER: RegExp = /\\(?:x[\da-fA-F]{2}|u[\da-fA-F]{4}|U[\da-fA-F]{8}|[0-7]{1,3}|.)|./suy

/** What `\d`, `\w` or `\s` stands for, to go between brackets. In Python they cover all of Unicode. */
export function shorthand(letter: string, ascii: boolean): string {
  return (ascii ? ASCII_SETS : UNICODE_SETS)[letter.toLowerCase()] ?? ''
}

/** A character or an escape that stands for one, spelled so that it means the same anywhere in a pattern. */
export function literal(token: string): string {
  const code = codePointOf(token)
  const character = code < 128 ? String.fromCodePoint(code) : ''
  return /[a-zA-Z]/.test(character) ? character : `\\u{${code.toString(16)}}`
}

function codePointOf(token: string): number {
  if (!token.startsWith('\\')) return token.codePointAt(0) ?? 0
  const rest = token.slice(1)
  if (/^[xuU]./.test(rest)) return Number.parseInt(rest.slice(1), 16)
  if (/^[0-7]/.test(rest)) return Number.parseInt(rest, 8)
  if (rest === 'N') throw new Error('\\N{...} has no JavaScript form; write the character itself')
  const code = /^[a-zA-Z\d]?$/.test(rest) ? CONTROLS[rest] : rest.codePointAt(0)
  if (code === undefined) throw new Error(`${token} is not an escape that Python knows`)
  return code
}

/** A whole `[...]`. */
export function characterSet(token: string, ascii: boolean): string {
  const negated = token.startsWith('[^')
  const parts = [...token.slice(negated ? 2 : 1, -1).matchAll(new RegExp(CHARACTER, 'gsu'))].map(([part]) => part)
  let members = ''
  const complements: string[] = []
  for (let index = 0; index < parts.length; index++) {
    const [part = '', dash, end] = parts.slice(index, index + 3)
    if (dash === '-' && end !== undefined) {
      members += `${literal(part)}-${literal(end)}`
      index += 2
    } else if (/^\\[dws]$/.test(part)) members += shorthand(part.slice(1), ascii)
    else if (/^\\[DWS]$/.test(part)) complements.push(`[^${shorthand(part.slice(1), ascii)}]`)
    else members += literal(part)
  }
  if (complements.length === 0) return `[${negated ? '^' : ''}${members}]`
  // As a look-ahead, overlapping choices leave nothing to backtrack into.
  return `(?:(?${negated ? '!' : '='}${[`[${members}]`, ...complements].join('|')})[^])`
}
