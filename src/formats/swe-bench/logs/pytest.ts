import { byLine, type LogParser, wordsOf } from './lines.ts'

const STARTS = /^(FAILED|PASSED|SKIPPED|ERROR|XFAIL)/
const ENDS = /(FAILED|PASSED|SKIPPED|ERROR|XFAIL)$/
// biome-ignore lint/suspicious/noControlCharactersInRegex: they are what is to be removed
const COLOURS = /\[\d+m|[\x01-\x1f]/g

/** In `SKIPPED [2] file.py:7: reason`, the second word is a count. */
const countsSkips = (status: string, word: string): boolean => status === 'SKIPPED' && /^\[\d+\]$/.test(word)

/** A line of the summary that `-rA` prints. A test's name ends at its first space, as it does in the rows. */
function summaryLine(line: string): [string, string] | undefined {
  if (!STARTS.test(line)) return undefined
  const [status = '', test] = wordsOf(line.startsWith('FAILED') ? line.replaceAll(' - ', ' ') : line)
  return test === undefined || countsSkips(status, test) ? undefined : [test, status]
}

/** A parameter that is an absolute path differs from run to run, so only its last part counts. */
function withShortPath(test: string): string {
  const [open, close] = [test.indexOf('['), test.lastIndexOf(']')]
  if (open < 0 || close < open) return test
  const parameter = test.slice(open + 1, close)
  const isPath = /^\/(?!\/)[^*]*$/.test(parameter)
  return `${test.slice(0, open)}[${isPath ? parameter.slice(parameter.lastIndexOf('/')) : parameter}]`
}

export const summary: LogParser = byLine(summaryLine)

export const summaryWithPaths: LogParser = byLine((line) => {
  const found = summaryLine(line)
  return found && [withShortPath(found[0]), found[1]]
})

export const matplotlib: LogParser = byLine((line) =>
  summaryLine(line.replaceAll('MouseButton.LEFT', '1').replaceAll('MouseButton.RIGHT', '3')),
)

/** Names keep their spaces. The log may be in colour, and an old pytest puts the status last. */
export const wholeNames: LogParser = byLine((coloured) => {
  const line = coloured.replace(COLOURS, '')
  if (STARTS.test(line)) {
    const [status = '', ...name] = wordsOf(line.startsWith('FAILED') ? (line.split(' - ')[0] ?? '') : line)
    return name[0] === undefined || countsSkips(status, name[0]) ? undefined : [name.join(' '), status]
  }
  const words = ENDS.test(line) ? wordsOf(line) : []
  const status = words.pop()
  return status && words.length > 0 ? [words.join(' '), status] : undefined
})

/** Knows only passes and failures, from the summary or from the lines of `-v`. */
export const seaborn: LogParser = byLine((line) => {
  const [first = '', second] = wordsOf(line)
  if (second === undefined) return undefined
  if (line.startsWith('FAILED')) return [second, 'FAILED']
  if (line.includes(' PASSED ')) return second === 'PASSED' ? [first, 'PASSED'] : undefined
  return line.startsWith('PASSED') ? [second, 'PASSED'] : undefined
})
