export type Statuses = Map<string, string>
export type LogParser = (log: string) => Statuses

/** Python's white space, which is not quite JavaScript's. */
const SPACE = String.raw`[\t-\r\x1c-\x20\x85\xa0\u1680\u2000-\u200a\u2028\u2029\u202f\u205f\u3000]`
const GAP = new RegExp(`${SPACE}+`)
const IS_SPACE = new RegExp(SPACE)

export function wordsOf(line: string): string[] {
  return line.split(GAP).filter(Boolean)
}

export function stripped(line: string): string {
  let [from, to] = [0, line.length]
  while (from < to && IS_SPACE.test(line.charAt(from))) from++
  while (to > from && IS_SPACE.test(line.charAt(to - 1))) to--
  return line.slice(from, to)
}

/** A parser for which each line stands alone, and gives at most one test and its status. The last word on a test holds. */
export function byLine(read: (line: string) => [test: string, status: string] | undefined): LogParser {
  return (log) => new Map(log.split('\n').flatMap((line) => [read(line)].filter((found) => found !== undefined)))
}
