import { pairDirOf } from '../../src/results/layout.ts'
import type { AttemptRecord, Outcome } from '../../src/results/schema.ts'
import type { StoredResult } from '../../src/results/store.ts'
import { digest } from '../../src/util/digest.ts'
import { plainLine } from '../../src/util/plain-text.ts'
import type { Attempt, Case, CaseFile, Ref, State } from './model.ts'
import { type Shares, scaleShares, sharesFrom, totalOf } from './shares.ts'
import type { Summary } from './trace/detail.ts'

const CHECK_CHARACTERS = 160
const PENDING = new Map<string, Case['pending']>([
  ['not-started', 'not started'],
  ['unfinished', 'unfinished'],
])

/** What differs between the file and the server. */
export interface Holder {
  /** Undefined when the trace was not read. */
  summaryOf(result: StoredResult, record: AttemptRecord): Summary | undefined
  /** Where the page will find the result's `CaseFile`. */
  hold(id: string, result: StoredResult): Ref
}

export function pairFolder(result: Pick<StoredResult, 'tool' | 'scenario' | 'suite'>): string {
  return pairDirOf('', result).replaceAll('\\', '/')
}

/** `taken` holds the ids given so far: runs of two data folders may share a name, and planned cases have none. */
export function caseOf(result: StoredResult, holder: Holder, taken: Set<string>): Case {
  const { scenario, trial, trials, check, timestamp, attempt_log, ending, judge } = result
  const folder = `${pairFolder(result)}/${timestamp}`
  const needsMore = taken.has(folder) || ending === 'not-started'
  const id = needsMore
    ? `${folder}~${digest([result.dir, trial, result.model, result.model_name]).slice(0, 6)}`
    : folder
  taken.add(id)
  return {
    ...{ id, scenario, trial, trials },
    state: stateOf(result),
    pending: PENDING.get(ending),
    check: result.passed ? undefined : plainLine(check, CHECK_CHARACTERS),
    score: judge?.score,
    rewards: attempt_log.find(({ counted }) => counted)?.rewards,
    attempts: attempt_log.map((record) => attemptOf(record, holder.summaryOf(result, record))),
    file: holder.hold(id, result),
  }
}

export function caseFileOf(
  { check, version, runtime, task_set, verified, attempt_log }: StoredResult,
  detailOf: (record: AttemptRecord) => CaseFile['attempts'][number]['detail'],
): CaseFile {
  const attempts = attempt_log.map((whole) => {
    const { answer, ...record } = whole
    return { record, detail: detailOf(whole) }
  })
  return { check, version, runtime, task_set, verified, attempts }
}

function attemptOf(record: AttemptRecord, summary: Summary | undefined): Attempt {
  const { number, counted, wall_ms, tokens, tokens_quality, cost, orchestration } = record
  return {
    ...{ number, counted, wall_ms },
    state: stateOf(record),
    tokens: tokens.total,
    quality: tokens_quality,
    cost: { usd: cost.usd, source: cost.source },
    calls: orchestration.model_calls,
    shares: fit(summary?.shares ?? sharesFrom(() => 0), tokens.total),
    causes: summary?.causes,
  }
}

/** The stored total is what the tables show, so the parts are made to add up to it. */
function fit(traced: Shares, total: number): Shares {
  const rest = total - totalOf(traced)
  return rest >= 0 ? { ...traced, untraced: traced.untraced + rest } : scaleShares(traced, total)
}

function stateOf({ status, ungraded, judge }: Outcome): State {
  if (!ungraded || status === 'errored' || status === 'skipped') return status
  return judge ? 'judged' : 'ungraded'
}
