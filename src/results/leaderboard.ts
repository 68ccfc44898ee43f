import { hasRun } from './case-spend.ts'
import { byText, distinct, groupBy, sum } from './collections.ts'
import { type Conditions, conditionsKey, latestRuns } from './latest.ts'
import { buildRow, type Row } from './leaderboard-row.ts'
import type { Result, Spend } from './schema.ts'
import { sumSpend } from './spend.ts'

export type { Row }

/** The tools that ran under the same conditions. */
export interface Group<R extends Result = Result> extends Conditions {
  title: string
  /** What the figures do not show. Every output prints it. */
  caveat?: string
  /** False for replays, whose rows are in order of name. */
  ranked: boolean
  scenarios: string[]
  trials: number
  counts: Row['counts']
  /** Everything that these runs used, errored cases and discarded tries included. */
  spent: Pick<Spend, 'tokens' | 'tokens_quality' | 'cost'>
  /** Fewest tokens first. */
  rows: Row<R>[]
}

const SOURCES = ['upstream', 'scripted', 'recorded']

const CAVEATS: Partial<Record<Result['source'], string>> = {
  scripted: 'These figures show overhead, not skill: a script played each solution, and tokens are estimated.',
  recorded: 'Replayed from recordings, so left out of the leaderboard. Nothing was spent.',
}

/** What every output shows. Give it any results: it keeps the latest run of each tool on each scenario. */
export function buildLeaderboard<R extends Result>(results: readonly R[]): Group<R>[] {
  return [...groupBy(latestRuns(results), conditionsKey).values()]
    .map(buildGroup)
    .sort((a, b) => SOURCES.indexOf(a.source) - SOURCES.indexOf(b.source) || byText(a.title, b.title))
}

export function describeConditions({ suite, model, source, sampling }: Conditions): string {
  if (model === 'direct') return `Direct tool calls, with no model${suite === undefined ? '' : `, suite ${suite}`}`
  const named = model === source ? '' : ` (as ${model})`
  const subject = { upstream: model, scripted: `Scripted model${named}`, recorded: `Recorded replies${named}` }[source]
  return `${subject}, ${sampling} sampling${suite === undefined ? '' : `, suite ${suite}`}`
}

function buildGroup<R extends Result>(results: [R, ...R[]]): Group<R> {
  const { suite, model, source, sampling } = results[0]
  const scenariosOf = (wanted: (result: R) => unknown): Set<string> =>
    new Set(results.filter(wanted).map(({ scenario }) => scenario))
  const scenarios = {
    ran: scenariosOf(hasRun),
    contract: scenariosOf(({ grades, contract, tags }) => grades || contract || tags.includes('contract')),
  }
  const ranked = source !== 'recorded'
  const rank = (row: Row): number => (ranked ? (row.tokens ?? Number.MAX_VALUE) : 0)
  const rows = [...groupBy(results, ({ tool }) => tool).values()]
    .map((runs) => buildRow(runs, scenarios))
    .sort((a, b) => rank(a) - rank(b) || byText(a.tool, b.tool))
  const total = (state: keyof Row['counts']): number => sum(rows, ({ counts }) => counts[state])
  const { tokens, tokens_quality, cost } = sumSpend(results.map(({ totals }) => totals))
  return {
    title: describeConditions(results[0]),
    caveat: model === 'direct' ? undefined : CAVEATS[source],
    suite,
    model,
    source,
    sampling,
    ranked,
    scenarios: distinct(results.map(({ scenario }) => scenario)),
    trials: results.reduce((most, { trials }) => Math.max(most, trials), 1),
    counts: {
      passed: total('passed'),
      failed: total('failed'),
      errored: total('errored'),
      skipped: total('skipped'),
      ungraded: total('ungraded'),
    },
    spent: { tokens, tokens_quality, cost },
    rows,
  }
}
