import { join } from 'node:path'
import type { Recording } from '../proxy/recorded/recording.ts'
import { scrubText } from '../proxy/scrub.ts'
import { analyseTrace } from '../results/analyse.ts'
import { emptyOutcome } from '../results/build-result.ts'
import type { AttemptRecord, CaseInfo, Outcome } from '../results/schema.ts'
import { diffTrees } from '../results/tree-diff.ts'
import type { Grader } from '../scenario/scenario.ts'
import { toolNamesOf } from '../tool/tool.ts'
import { writeAtomically } from '../util/write-atomically.ts'
import { liftAdapterFiles } from './adapter-trace.ts'
import type { AgentRun } from './agent-run.ts'
import { type Execution, endOf, execute } from './execute.ts'
import { type End, FAULT_TABLE } from './fault-table.ts'
import { grade, storedReason, type Verdict } from './grade.ts'
import { pricingOf } from './model.ts'
import type { Pair, Sweep } from './sweep.ts'

const TIMEOUT_EXIT_CODE = 124
const ANSWER_CHARS = 2000

export interface AttemptPlan extends Pair {
  info: CaseInfo
  number: number
  dir: string
  grader: Grader
  cancel: AbortSignal
  recording?: Recording
}

export interface FinishedAttempt {
  record: AttemptRecord
  end: End
  /** What the checker threw, with its expected and received. */
  error?: unknown
}

/** One try: runs the agent, meters it, grades it, and lets the fault table decide what that means. Never rejects. */
export async function runAttempt(sweep: Sweep, plan: AttemptPlan): Promise<FinishedAttempt> {
  const { scenario, tool, info, dir, cancel, recording } = plan
  const replay = recording && new (await import('./replay.ts')).Replay(recording, info, sweep.settings)
  const started = new Date()
  const scrub = (text: string): string => scrubText(text, sweep.settings.secrets)
  const execution = await execute(sweep, { scenario, tool }, info.limits, dir, cancel, replay)
  const { run } = execution
  const exitCode = execution.end.ending === 'timeout' ? TIMEOUT_EXIT_CODE : (run?.exitCode ?? -1)
  const outcome: Outcome = { ...emptyOutcome(), ...execution.findings, exit_code: exitCode }
  let end = execution.end
  let verdict: Verdict | undefined
  try {
    const traceDir = join(dir, 'trace')
    const pricing = await pricingOf(sweep.settings, info.model)
    const analysis = await analyseTrace({
      traceDir,
      names: toolNamesOf(tool),
      pricing,
      agentStartedAt: execution.startedAt,
    })
    Object.assign(outcome, analysis.metrics, replay && { cost: { usd: 0, source: 'none' } })
    if (run) {
      const start = await sweep.startTree(scenario)
      const answer = scrub(run.answer ?? analysis.answer ?? (analysis.metrics.requests > 0 ? '' : run.stdout))
      Object.assign(outcome, resourcesOf(run, execution.waitMs, start.kb), { answer: tail(answer) })
      await storeLogs(traceDir, { ...run, exitCode }, await diffTrees(start.dir, join(dir, 'work')), scrub)
      if (FAULT_TABLE[end.ending].verdict === 'graded') {
        verdict = await grade(
          sweep,
          { scenario, tool: tool.name, dir, analysis, answer, exitCode },
          plan.grader,
          cancel,
        )
        end = endAfter(verdict, execution, cancel)
      }
    }
  } catch (error) {
    if (FAULT_TABLE[end.ending].verdict === 'graded') end = endOf(error, 'storage')
  }

  const policy = FAULT_TABLE[end.ending]
  const graded = policy.verdict === 'graded' ? verdict : undefined
  const status = graded?.status ?? (policy.verdict === 'skipped' ? 'skipped' : 'errored')
  const notes = [
    ...(graded && end.cause ? [end.cause] : []),
    ...(run?.notes ?? []),
    ...(replay?.notes(status) ?? []),
  ].map(scrub)
  const record: AttemptRecord = {
    ...outcome,
    ...verdict?.findings,
    status,
    ending: end.ending,
    check: storedReason(graded?.reason ?? end.cause ?? '', sweep.settings.secrets),
    stop: status === 'passed' ? undefined : policy.stop,
    notes: notes.length > 0 ? notes : undefined,
    number: plan.number,
    counted: graded !== undefined,
    started_at: started.toISOString(),
    duration_ms: Math.max(0, Date.now() - started.getTime()),
  }
  return { record, end, error: graded || end.ending === 'checker' ? verdict?.error : undefined }
}

/** A failure after a broken stream is the provider's, unless the agent went on to reach a limit of its own. */
function endAfter(verdict: Verdict, { end, brokenStream }: Execution, cancel: AbortSignal): End {
  if (verdict.status === 'errored') {
    if (cancel.aborted) return { ending: 'cancelled', cause: verdict.reason }
    const fault = endOf(verdict.error, 'checker')
    return fault.ending === 'checker' ? { ...fault, cause: `The checker broke: ${fault.cause}` } : fault
  }
  if (verdict.status === 'passed' || brokenStream === undefined || FAULT_TABLE[end.ending].stop) return end
  return { ending: 'broken-stream', cause: `The provider's reply broke off: ${brokenStream}` }
}

function resourcesOf(run: AgentRun, waitMs: number, diskBeforeKb: number): Partial<Outcome> {
  const wallMs = Math.max(0, Math.round(run.wallMs - waitMs))
  const seconds = Math.round(run.wallMs / 10) / 100
  return {
    wall_ms: wallMs,
    wall_seconds: Math.round(wallMs / 1000),
    wait_ms: waitMs,
    elapsed_clock: `${Math.floor(seconds / 60)}:${(seconds % 60).toFixed(2).padStart(5, '0')}`,
    max_rss_kb: run.maxRssKb ?? null,
    disk_before_kb: diskBeforeKb,
    disk_after_kb: run.diskAfterKb,
    disk_delta_kb: run.diskAfterKb - diskBeforeKb,
  }
}

async function storeLogs(
  traceDir: string,
  run: AgentRun,
  diff: string,
  scrub: (text: string) => string,
): Promise<void> {
  const logs = {
    'stdout.log': run.stdout,
    'stderr.log': run.stderr,
    'time.txt': run.timeReport ?? '',
    exit_code: `${run.exitCode}\n`,
    'work.diff': diff,
  }
  for (const [name, text] of Object.entries(logs)) await writeAtomically(join(traceDir, name), scrub(text))
  await liftAdapterFiles(traceDir)
}

function tail(text: string): string | undefined {
  return text.length > ANSWER_CHARS ? `...${text.slice(-ANSWER_CHARS)}` : text || undefined
}
