import { groupBy } from '../../../../src/results/collections.ts'
import type { Attempt, Case, Used } from '../../model.ts'
import { addUsed, hasRun, usedBy } from '../spend.ts'

/** One tool on one scenario. */
export interface Account {
  scenario: string
  cases: Case[]
  /** The trials that count. */
  ran: Case[]
  /** What it adds to the leaderboard's figures. */
  mean: Used
}

export function accountsOf(cases: readonly Case[]): Account[] {
  return [...groupBy(cases, ({ scenario }) => scenario)].map(([scenario, trials]) => {
    const ran = trials.filter(hasRun)
    return { scenario, cases: trials, ran, mean: addUsed(ran.map(usedBy), ran.length || 1) }
  })
}

/** Undefined for an attempt that counts. */
export function whyLeftOut(run: Case, attempt: Attempt): string | undefined {
  if (!hasRun(run)) return run.state === 'errored' ? 'its case errored' : `its case is ${run.pending ?? 'skipped'}`
  return attempt.counted ? undefined : 'a try that was run again for free'
}
