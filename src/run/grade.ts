import { join } from 'node:path'
import { z } from 'zod'
import type { Analysis } from '../results/analyse.ts'
import { type Findings, findingsSchema } from '../results/schema.ts'
import type { Sandbox } from '../sandbox/types.ts'
import { CheckFailure, isAssertion } from '../scenario/check-failure.ts'
import { copyWork } from '../scenario/copy-work.ts'
import type { Grader } from '../scenario/scenario.ts'
import { openTree } from '../scenario/tree.ts'
import type { Attempt, RunOptions, RunResult } from '../scenario/types.ts'
import { readRows } from '../trace/read.ts'
import type { WebRow } from '../trace/rows.ts'
import { LabError, messageOf } from '../util/errors.ts'
import { decodeText } from '../util/text.ts'
import { validate } from '../util/validate.ts'
import type { AttemptPlan } from './attempt-plan.ts'
import { boundedCheck } from './bounded-check.ts'
import type { Workspace } from './workspace.ts'

const returnSchema = z.strictObject({ ...findingsSchema.shape, reason: z.string().optional() })

/** A stored attempt, ready for a checker. */
export interface Gradable {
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

export type GradingPlan = Pick<AttemptPlan, 'settings' | 'budget' | 'workspace' | 'grader' | 'cancel'>

export async function grade(
  gradable: Gradable,
  { settings, budget, workspace, grader, cancel }: GradingPlan,
): Promise<Verdict> {
  const workDir = join(gradable.dir, 'work')
  const findings: Findings = {}
  const sandboxes: Promise<Sandbox>[] = []
  let over = false
  const startSandbox = (): Promise<Sandbox> => {
    if (over)
      return Promise.reject(new LabError('CHECK_OVER', 'The check has ended. Await every command that it runs.'))
    const sandbox = workspace.startSandbox()
    sandboxes.push(sandbox)
    return sandbox
  }
  try {
    const attempt = await attemptView(workspace, gradable, (command, options) =>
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
    const returned: unknown = await boundedCheck(check, settings.checkTimeout, cancel)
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

/** `{ passed: false }`, or a command's result, must not count as a pass. `() => expect(...)` returns an instance. */
function readReturn(returned: unknown): z.output<typeof returnSchema> {
  if (typeof returned === 'string') return { reason: returned }
  if (returned?.constructor !== Object) return {}
  return validate(returnSchema, returned, 'Fail a case with an assertion, and return at most a reason', 'BAD_SCENARIO')
}

async function attemptView(
  workspace: Workspace,
  { tool, dir, analysis, answer, exitCode }: Gradable,
  run: Attempt['run'],
): Promise<Attempt> {
  const traceDir = join(dir, 'trace')
  return {
    tool,
    work: openTree(join(dir, 'work')),
    start: openTree((await workspace.startTree()).dir, { author: 'scenario' }),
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
