import { type Fields, fieldsOf, stringOf } from '../json.ts'

export const REASONING_FIELDS = ['reasoning_content', 'reasoning'] as const
/** `content`: as a thinking part of it. */
export type ReasoningField = (typeof REASONING_FIELDS)[number] | 'content'

/** The reasoning of a delta or message, once, however many of the three fields repeat it. */
export function reasoningOf(delta: Fields): string {
  const plain = stringOf(delta.reasoning_content) || stringOf(delta.reasoning)
  if (plain || !Array.isArray(delta.reasoning_details)) return plain
  return delta.reasoning_details.map((detail) => stringOf(fieldsOf(detail).text ?? fieldsOf(detail).summary)).join('')
}

/** Adds streamed `reasoning_details` to those so far, joining the pieces of one block. */
export function mergeDetails(details: Fields[], pieces: unknown[]): void {
  for (const piece of pieces.map(fieldsOf)) {
    const last = details.at(-1)
    const key = ['text', 'summary'].find((name) => typeof last?.[name] === 'string')
    if (last && key && last.type === piece.type && last.index === piece.index) {
      details[details.length - 1] = { ...last, ...piece, [key]: stringOf(last[key]) + stringOf(piece[key]) }
    } else details.push(piece)
  }
}
