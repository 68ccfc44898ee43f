import { type LogParser, type Statuses, stripped, wordsOf } from './lines.ts'

const DOTS = ' ... '
const PASS = / \.\.\. (ok| ?OK)$/
/** One test prints over several lines, and the rows know it by this text. */
const VERSION_TEST = '--version is equivalent to version'
/** One migration prints on the line of the next test. */
const MIGRATION = /^Applying sites\.0002_alter_domain_unique\.\.\.(?=test_no_migrations)/
const BAD = { FAIL: 'FAILED', ERROR: 'ERROR' }
/** What Django itself may print between a test's dots and its `ok`. */
const INTERRUPTIONS = [
  String.raw`Testing against Django installed in [^]*? silenced\)\.`,
  String.raw`Internal Server Error: /[^\n]*/`,
  String.raw`System check identified no issues \(0 silenced\)`,
].map((text) => new RegExp(String.raw`(?<![^\n])([^\n]*?)\s\.\.\.\s${text}\nok(?![^\n])`, 'g'))

const before = (line: string, text: string): string => line.slice(0, line.indexOf(text))

/** unittest's verbose output: `name (class) ... ok`, where whatever a test prints comes before the `ok`. */
export const django: LogParser = (log) => {
  const statuses: Statuses = new Map()
  let running: string | undefined
  for (let line of log.split('\n').map(stripped)) {
    if (line.includes(VERSION_TEST)) statuses.set(VERSION_TEST, 'PASSED')
    if (line.includes(DOTS)) running = before(line, DOTS)
    if (PASS.test(line)) {
      line = line.replace(MIGRATION, '')
      statuses.set(line.replace(PASS, ''), 'PASSED')
    }
    if (line.includes(`${DOTS}skipped`)) statuses.set(before(line, `${DOTS}skipped`), 'SKIPPED')
    for (const [word, status] of Object.entries(BAD)) {
      if (line.endsWith(DOTS + word)) statuses.set(before(line, DOTS + word), status)
      const headed = line.startsWith(`${word}:`) && wordsOf(line)[1]
      if (headed) statuses.set(headed, status)
    }
    if (line.startsWith('ok') && running !== undefined) statuses.set(running, 'PASSED')
  }
  for (const pattern of INTERRUPTIONS) for (const [, test = ''] of log.matchAll(pattern)) statuses.set(test, 'PASSED')
  return statuses
}
