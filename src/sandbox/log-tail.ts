import { stripVTControlCharacters } from 'node:util'

/** The end of a build's or an installer's log, indented for an error message. */
export function logTail(log: string): string {
  const lines = stripVTControlCharacters(log).split(/[\r\n]+/)
  return lines
    .filter((line) => line.trim() !== '')
    .slice(-40)
    .map((line) => `  ${line.slice(0, 400)}`)
    .join('\n')
}
