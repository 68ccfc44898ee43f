// biome-ignore-all lint/suspicious/noControlCharactersInRegex: they are what this file removes

/** Titles, links and other strings, which end in BEL or ST. One that never ends loses only its opening. */
const STRING = /(?:\x1b[\]PX^_]|[\x90\x98\x9d-\x9f])[^\x07\x1b\x90\x98\x9c-\x9f\n]*(?:\x07|\x1b\\|\x9c)/g
/** The usual forms only, so that a stray escape does not swallow the words after it. `CONTROL` disarms the rest. */
const SEQUENCE = /(?:\x1b\[|\x9b)[0-?]*[@-~]|\x1b[()]?[0-~]/g
/** Control characters other than tab and line feed, and those that reorder text. */
const CONTROL = /[\x00-\x08\x0b-\x1f\x7f-\x9f\u202a-\u202e\u2066-\u2069]/g

/** Text that cannot drive a terminal. Tabs and line breaks stay. */
export function plainText(text: string): string {
  return text.replace(STRING, '').replace(SEQUENCE, '').replace(/\r\n?/g, '\n').replace(CONTROL, '')
}

/** Plain text on one line, cut with an ellipsis when it is longer than `max`. */
export function plainLine(text: string, max: number = Number.POSITIVE_INFINITY): string {
  const line = plainText(text).replace(/\s+/g, ' ').trim()
  return line.length > max ? `${line.slice(0, max - 1).replace(/[\ud800-\udbff]$/, '')}…` : line
}

/** Indented JSON that is safe to print: `JSON.stringify` alone leaves some control characters as they are. */
export function plainJson(value: unknown): string {
  const escaped = (character: string): string => `\\u${character.charCodeAt(0).toString(16).padStart(4, '0')}`
  return `${JSON.stringify(value, null, 2).replace(CONTROL, escaped)}\n`
}
