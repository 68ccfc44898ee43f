import type { LogParser, Statuses } from './logs/lines.ts'
import type { Row } from './row.ts'

export const START = '>>>>> Start Test Output'
const END = '>>>>> End Test Output'
const EXIT_CODE = '>>>>> Test Exit Code'
const ABORTED = />>>>> (Patch Apply Failed|Reset Failed|Tests Errored|Tests Timed Out)/
const PASSING = ['PASSED', 'XFAIL']
const FAILING = ['FAILED', 'ERROR']

export interface Ruling {
  resolved: boolean
  /** The log has no result of any of the row's tests. */
  silent: boolean
  /** Why the log does not count. */
  rejected?: string
  /** Otherwise, the tests of each list that stand in the way. */
  unfixed?: string[]
  broken?: string[]
}

type Terms = Pick<Row, 'FAIL_TO_PASS' | 'PASS_TO_PASS' | 'eval_type'>

/** The row's script as the official harness runs it: traced, and printing the exit code of the tests. */
export function evalScript(script: string): string {
  const lines = script.trim().split('\n')
  const end = lines.findIndex((line) => line.includes(END))
  if (end >= 0) lines.splice(end, 1, 'tests_exit_code=$?', lines[end] ?? '', `echo "${EXIT_CODE}: $tests_exit_code"`)
  return ['set -uxo pipefail', ...lines, ''].join('\n')
}

/** The official rules, on all that the script printed. */
export function rule(output: string, parse: LogParser, terms: Terms): Ruling {
  const log = output.replace(/\r\n?/g, '\n')
  const reject = (rejected: string, silent = true): Ruling => ({ resolved: false, rejected, silent })
  const aborted = ABORTED.exec(log)?.[1]
  if (aborted) return reject(`the script says "${aborted}"`)
  if (!log.includes(START) || !log.includes(END)) return reject('the script did not run the tests to their end')
  const between = parse(log.split(START)[1]?.split(END)[0] ?? '')
  const statuses = between.size > 0 ? between : parse(log)
  if (statuses.size === 0) return reject('the log has no result of any test')

  const silent = [...terms.FAIL_TO_PASS, ...terms.PASS_TO_PASS].every((test) => !statusOf(test, statuses))
  const exitCode = Number(new RegExp(`${EXIT_CODE}:\\s*(-?\\d+)`).exec(log)?.[1] ?? 0)
  if (exitCode !== 0 && ![...statuses.values()].some((status) => FAILING.includes(status))) {
    return reject(`the tests exited with ${exitCode}, but the log names no failure`, silent)
  }
  const against = (tests: string[], bad: string[]): string[] =>
    tests.filter((test) => {
      if (terms.eval_type === 'fail_only') return statuses.get(test) === 'FAILED'
      const status = statusOf(test, statuses)
      return status === undefined || bad.includes(status)
    })
  const unfixed = against(terms.FAIL_TO_PASS, [...FAILING, 'SKIPPED'])
  const broken = against(terms.PASS_TO_PASS, FAILING)
  return { resolved: unfixed.length + broken.length === 0, silent, unfixed, broken }
}

/** Some rows have names that were cut inside a bracket. They stand for the tests that begin so, if those agree. */
function statusOf(test: string, statuses: Statuses): string | undefined {
  if (statuses.has(test) || test.split('[').length <= test.split(']').length) return statuses.get(test)
  const found = [...statuses].flatMap(([name, status]) => (name.startsWith(test) ? status : []))
  return new Set(found.map((status) => PASSING.includes(status))).size === 1 ? found[0] : undefined
}
