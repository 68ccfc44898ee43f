import { createHash } from 'node:crypto'
import { memoize } from '../../util/memoize.ts'
import { foldOutput } from './fold-output.ts'

export interface Line {
  /** With placeholders. */
  text: string
  hash: string
  /** The ids, paths and addresses that were folded, which a model may go on to use. */
  values: string[]
}

const REUSABLE = new Set(['<id>', '<tmp>', '<loopback>'])

export function hashOf(text: string): string {
  return createHash('sha256').update(text).digest('base64url').slice(0, 8)
}

/** The same for the same lines in any order, since searches, listings and parallel calls come back in any. */
export function hashOfLines(lines: readonly Line[]): string {
  const hashes = lines.map(({ hash }) => hash)
  return hashOf(hashes.sort().join())
}

function lineOf(raw: string): Line {
  const values: string[] = []
  const text = foldOutput(raw, (value, placeholder) => REUSABLE.has(placeholder) && values.push(value))
  return { text, hash: hashOf(text), values }
}

/** Output that an agent wrapped in JSON is split at its escaped line breaks too. Blank lines are dropped. */
export function linesOf(text: string): Line[] {
  return text.split(/\n|\\n/).flatMap((raw) => (raw.trim() ? lineOf(raw.trimEnd()) : []))
}

export type LineReader = (text: string) => Line[]

/** Every request repeats the history, so one attempt's requests share a reader. */
export function lineReader(): LineReader {
  return memoize(linesOf)
}
