import { posix } from 'node:path'

/** One word for a POSIX shell, whatever it holds. */
export function quoted(word: string): string {
  return `'${word.replaceAll("'", String.raw`'\''`)}'`
}

/** What follows a command to give it this text as its input, with a line end after the last line. */
export function asInput(text: string): string {
  let end = 'END_OF_INPUT'
  while (text.includes(end)) end += '_'
  return `<<'${end}'\n${text.replace(/\n$/, '')}\n${end}\n`
}

/** A script that writes these text files, by relative path. */
export function writing(files: Iterable<readonly [string, string]>): string {
  return [...files]
    .map(([path, text]) => `mkdir -p ${quoted(`./${posix.dirname(path)}`)} && cat >${quoted(path)} ${asInput(text)}`)
    .join('')
}
