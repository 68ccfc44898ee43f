import { CheckFailure } from '../../scenario/check-failure.ts'
import type { Grader, GradingContext } from '../../scenario/scenario.ts'
import { keepInTrace, runToFile } from '../../scenario/tasks/run-to-file.ts'
import { LabError } from '../../util/errors.ts'
import type { LogParser } from './logs/lines.ts'
import { applying, patchOf, pathsIn } from './patch.ts'
import { PATCH_FILE } from './predictions.ts'
import type { Row } from './row.ts'
import { evalScript, type Ruling, rule, START } from './rules.ts'

export const TEST_SECONDS = 1800
const LOG_FILE = 'test_output.txt'
const MAX_NAMED = 3

interface Evaluation {
  log: string
  stopped: boolean
  outOfMemory: boolean
}

/** Grades the agent's patch and nothing else of its work, as the official harness would. */
export function patchGrader(row: Row, parse: LogParser): Grader {
  return async ({ traceDir }, context) => {
    const patch = await takePatch(context)
    await keepInTrace(traceDir, PATCH_FILE, patch)
    if (!patch) throw unresolved('the patch is empty')
    const edited = pathsIn(patch).filter((path) => pathsIn(row.test_patch ?? '').includes(path))
    if (edited.length > 0) context.report({ edited_tests: edited })

    const { log, stopped, outOfMemory } = await evaluate(row, patch, context)
    await keepInTrace(traceDir, LOG_FILE, log)
    if (!log.includes(START)) throw broken('The eval script did not get as far as the tests', log)
    if (stopped) throw unresolved(`the tests did not end within ${TEST_SECONDS} s`)
    const ruling = rule(log, parse, row)
    if (ruling.resolved) return `Resolved: ${describe(ruling, row)}`
    if (outOfMemory) throw broken('The tests ran out of memory. Raise LAB_MEMORY_MB', log)
    // A patch can keep every test from starting, but so can the image. The row's own patch tells which it was.
    if (ruling.silent && row.patch) {
      const control = await evaluate(row, row.patch, context)
      const { silent, resolved } = rule(control.log, parse, row)
      if (silent && !resolved) throw broken("No test runs, even with the row's patch", control.log)
    }
    throw unresolved(describe(ruling, row))
  }
}

async function takePatch({ workSandbox }: GradingContext): Promise<string> {
  await using sandbox = await workSandbox()
  return await patchOf(sandbox)
}

async function evaluate(row: Row, patch: string, { startSandbox }: GradingContext): Promise<Evaluation> {
  await using sandbox = await startSandbox()
  const applied = await runToFile(sandbox, `exec 2>&1\n${applying(patch)}`)
  if (applied.exitCode !== 0) throw broken('The patch does not apply to the image', applied.output.toString())
  const { output, stopped, outOfMemory } = await runToFile(
    sandbox,
    `exec 2>&1\n${evalScript(row.eval_script)}`,
    TEST_SECONDS,
  )
  return { log: output.toString(), stopped, outOfMemory }
}

function describe(ruling: Ruling, row: Row): string {
  if (ruling.rejected !== undefined) return ruling.rejected
  const tally = (list: 'FAIL_TO_PASS' | 'PASS_TO_PASS', bad: string[] = []): string => {
    const named = [...bad.slice(0, MAX_NAMED), ...(bad.length > MAX_NAMED ? ['…'] : [])].join(', ')
    return `${list} ${row[list].length - bad.length}/${row[list].length}${named && ` (not ${named})`}`
  }
  return `${tally('FAIL_TO_PASS', ruling.unfixed)}, ${tally('PASS_TO_PASS', ruling.broken)}`
}

function unresolved(reason: string): CheckFailure {
  return new CheckFailure(`Not resolved: ${reason}`, 'resolved', 'not resolved')
}

function broken(problem: string, log: string): LabError {
  return new LabError('BAD_TASK', `${problem}. The log ends:\n${log.trim().slice(-1500)}`)
}
