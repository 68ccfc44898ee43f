import { join } from 'node:path'
import { runInNewContext } from 'node:vm'
import { z } from 'zod'
import { scrubText } from '../proxy/scrub.ts'
import type { Analysis } from '../results/analyse.ts'
import { type Findings, findingsSchema } from '../results/schema.ts'
import type { Sandbox } from '../sandbox/types.ts'
import { CheckFailure, isAssertion } from '../scenario/check-failure.ts'
import { copyWork } from '../scenario/copy-work.ts'
import type { Grader, Scenario } from '../scenario/scenario.ts'
import { openTree } from '../scenario/tree.ts'
import type { Attempt, RunOptions, RunResult } from '../scenario/types.ts'
import { readRows } from '../trace/read.ts'
import type { WebRow } from '../trace/rows.ts'
import { LabError, messageOf } from '../util/errors.ts'
import { decodeText } from '../util/text.ts'
import { validate } from '../util/validate.ts'
import type { Sweep } from './sweep.ts'

/** While a checker holds the thread, the other cases' model calls wait and their clocks run. */
const MAX_BLOCKING_SECONDS = 60
const REASON_CHARS = 8000

const returnSchema = z.strictObject({ ...findingsSchema.shape, reason: z.string().optional() })

/** A stored attempt, ready for a checker. */
export interface Gradable {
  scenario: Scenario
  tool: string
  dir: string
  analysis: Analysis
  answer: string
  exitCode: number
}

export interface Verdict {
  /** `errored` when the checker itself broke or hung. */
  status: 'passed' | 'failed' | 'errored'
  reason: string
  findings: Findings
  /** What the checker threw. */
  error?: unknown
}

export async function grade(sweep: Sweep, gradable: Gradable, grader: Grader, cancel: AbortSignal): Promise<Verdict> {
  const { settings, budget } = sweep
  const workDir = join(gradable.dir, 'work')
  const findings: Findings = {}
  const sandboxes: Promise<Sandbox>[] = []
  let over = false
  const startSandbox = (): Promise<Sandbox> => {
    if (over)
      return Promise.reject(new LabError('CHECK_OVER', 'The check has ended. Await every command that it runs.'))
    const sandbox = sweep.startSandbox()
    sandboxes.push(sandbox)
    return sandbox
  }
  try {
    const attempt = await attemptView(sweep, gradable, (command, options) =>
      runOnCopy(startSandbox, workDir, command, options),
    )
    const context = {
      settings,
      budget,
      startSandbox,
      workDir,
      report: (found: Findings) => Object.assign(findings, found),
    }
    const check = async (): Promise<Awaited<ReturnType<Grader>>> => grader(attempt, context)
    const returned = await bounded(() => unblocking(check, settings.checkTimeout), settings.checkTimeout, cancel)
    if (returned === false) throw new CheckFailure('The checker returned false', true, false)
    const { reason = 'passed', ...found } = readReturn(returned)
    return { status: 'passed', reason, findings: { ...findings, ...found } }
  } catch (error) {
    return { status: isAssertion(error) ? 'failed' : 'errored', reason: messageOf(error), findings, error }
  } finally {
    over = true
    await Promise.allSettled(sandboxes.map(async (sandbox) => (await sandbox).stop()))
  }
}

/** A reason as it is stored. */
export function storedReason(reason: string, secrets: readonly string[]): string {
  return scrubText(reason, secrets).slice(0, REASON_CHARS)
}

/** `{ passed: false }`, or a command's result, must not count as a pass. `() => expect(...)` returns an instance. */
function readReturn(returned: unknown): z.output<typeof returnSchema> {
  if (typeof returned === 'string') return { reason: returned }
  if (returned?.constructor !== Object) return {}
  return validate(returnSchema, returned, 'Fail a case with an assertion, and return at most a reason', 'BAD_SCENARIO')
}

/** No timer fires during a synchronous loop. This ends one that comes before the first `await`; nothing can end a later one. */
async function unblocking<T>(work: () => Promise<T>, checkSeconds: number): Promise<T> {
  if (checkSeconds === 0) return work()
  const seconds = Math.min(checkSeconds, MAX_BLOCKING_SECONDS)
  try {
    // Not awaited here, so that only the timeout is caught.
    return runInNewContext('work()', { work }, { timeout: Math.ceil(seconds * 1000) })
  } catch (cause) {
    throw new LabError('CHECK_HUNG', `The checker held the thread for ${seconds} s. Look for an endless loop.`, {
      cause,
    })
  }
}

function bounded<T>(work: () => Promise<T>, seconds: number, cancel: AbortSignal): Promise<T | false> {
  return new Promise((resolve, reject) => {
    const hung = (): void =>
      reject(new LabError('CHECK_HUNG', `The checker did not end within ${seconds} s (LAB_CHECK_TIMEOUT).`))
    const timer = seconds > 0 ? setTimeout(hung, seconds * 1000) : undefined
    const onCancel = (): void => {
      clearTimeout(timer)
      reject(new LabError('CANCELLED', 'The run was interrupted.'))
    }
    if (cancel.aborted) return onCancel()
    cancel.addEventListener('abort', onCancel)
    work()
      .then(resolve, reject)
      .finally(() => {
        clearTimeout(timer)
        cancel.removeEventListener('abort', onCancel)
      })
  })
}

async function attemptView(
  sweep: Sweep,
  { scenario, tool, dir, analysis, answer, exitCode }: Gradable,
  run: Attempt['run'],
): Promise<Attempt> {
  const traceDir = join(dir, 'trace')
  return {
    tool,
    work: openTree(join(dir, 'work')),
    start: openTree((await sweep.startTree(scenario)).dir, { author: 'scenario' }),
    run,
    answer,
    exitCode,
    completedTurns: analysis.completedTurns,
    toolCalls: analysis.toolCalls,
    fetches: await readRows<WebRow>(join(traceDir, 'web.jsonl')),
    tokens: analysis.metrics.tokens,
    tokensQuality: analysis.metrics.tokens_quality,
    cost: analysis.metrics.cost,
    traceDir,
  }
}

async function runOnCopy(
  startSandbox: () => Promise<Sandbox>,
  workDir: string,
  command: string,
  { files = {}, timeoutSeconds = 60 }: RunOptions = {},
): Promise<RunResult> {
  await using sandbox = await startSandbox()
  await copyWork(sandbox, workDir)
  await sandbox.writeFiles('work', files)
  const result = await sandbox.exec({
    argv: ['bash', '-c', command],
    signal: AbortSignal.timeout(Math.ceil(timeoutSeconds * 1000)),
  })
  if (result.stopped)
    throw new CheckFailure(`\`${command}\` did not end`, `an end within ${timeoutSeconds} s`, 'still running')
  return { exitCode: result.exitCode, stdout: decodeText(result.stdout.bytes), stderr: decodeText(result.stderr.bytes) }
}
