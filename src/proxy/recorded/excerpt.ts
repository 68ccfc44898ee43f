import { hashOfLines, type Line } from './lines.ts'
import type { Message } from './question.ts'

const MAX_LINES = 40
const MAX_LINE_CHARS = 200

export const HIDDEN = /^#[\w-]{8}$/

export function hidden({ hash }: Line): string {
  return `#${hash}`
}

/** A cut line keeps its hash, so that a change past the cut still shows. */
export function shortened({ text, hash }: Line): string {
  return text.length > MAX_LINE_CHARS ? `${text.slice(0, MAX_LINE_CHARS)}… #${hash}` : text
}

/**
 * Enough of some messages to show how others differ from them. Agents put instructions of their own in user messages,
 * so `userLine` chooses how a line of those is written.
 */
export function excerptOf(messages: readonly Message[], userLine: (line: Line) => string): string[] {
  return messages.flatMap(({ role, lines }) => {
    if (role === 'user') return ['[user]', ...lines.map(userLine)]
    const rest = lines.slice(MAX_LINES / 2, -MAX_LINES / 2)
    if (rest.length === 0) return ['[tool result]', ...lines.map(shortened)]
    const [head, tail] = [lines.slice(0, MAX_LINES / 2), lines.slice(-MAX_LINES / 2)]
    const gap = `[${rest.length} more lines, #${hashOfLines(rest)}]`
    return ['[tool result]', ...head.map(shortened), gap, ...tail.map(shortened)]
  })
}
