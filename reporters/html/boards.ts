import { referenceFails } from '../../src/results/benchmark-rates.ts'
import { caseSpend, hasRun } from '../../src/results/case-spend.ts'
import { distinct, groupBy } from '../../src/results/collections.ts'
import { pairDirOf } from '../../src/results/layout.ts'
import type { Group, Row } from '../../src/results/leaderboard.ts'
import type { Outcome, Result } from '../../src/results/schema.ts'
import { toolColumn } from '../leaderboard-columns.ts'
import { sectionOf } from '../leaderboard-sections.ts'
import type { Board, Case, Entrant, State } from './model.ts'
import { addShares, type Shares, scaleShares, sharesFrom } from './shares.ts'
import type { Traces } from './traces.ts'

const BADGES: Partial<Record<Result['source'], string>> = { scripted: 'scripted', recorded: 'replayed' }

export function boardOf(group: Group, traces: Traces['of']): Board {
  const { model, source, ranked, counts, scenarios, rows } = group
  return {
    ...sectionOf(group),
    fullTables: sectionOf(group, { full: true }).tables,
    source,
    badge: model === 'direct' ? 'no model' : BADGES[source],
    ranked,
    counts,
    scenarios,
    broken: distinct(rows.flatMap(({ results }) => results.filter(referenceFails).map(({ scenario }) => scenario))),
    entrants: rows.map((row) => entrantOf(row, traces)),
  }
}

function entrantOf(row: Row, traces: Traces['of']): Entrant {
  const { tool, labels, counts, out_of, first_try, tokens, tokens_quality, cost, statistics, results } = row
  const counted = ({ attempt_log }: Result): Shares[] =>
    attempt_log.flatMap((record) => (record.counted && traces.get(record)?.shares) || [])
  // Like the row's tokens: one pass over the scenarios, each the mean of its trials.
  const means = [...groupBy(results.filter(hasRun), ({ scenario }) => scenario).values()].map((trials) => {
    const all = addShares(trials.flatMap(counted))
    return sharesFrom((part) => all[part] / trials.length)
  })
  return {
    tool,
    label: toolColumn[1](row),
    labels,
    counts,
    out_of,
    first_try,
    interval: statistics?.interval ?? undefined,
    tokens,
    tokens_quality,
    cost,
    shares: scaleShares(addShares(means), tokens ?? 0),
    cases: results.map((result) => caseOf(result, traces)),
  }
}

function caseOf(result: Result, traces: Traces['of']): Case {
  const { scenario, trial, trials, check, version, runtime, timestamp, attempt_log } = result
  const { tokens, tokens_quality, cost } = caseSpend(result)
  const id = `${pairDirOf('', result).replaceAll('\\', '/')}/${timestamp}`
  const attempts = attempt_log.flatMap((whole) => {
    const { answer, ...record } = whole
    const traced = traces.get(whole)
    return traced ? { id: `${id}/attempt-${record.number}`, state: stateOf(whole), record, ...traced } : []
  })
  const spend = { tokens, tokens_quality, cost }
  return { id, scenario, trial, trials, check, version, runtime, state: stateOf(result), spend, attempts }
}

function stateOf({ status, ungraded, judge }: Outcome): State {
  if (!ungraded || status === 'errored' || status === 'skipped') return status
  return judge ? 'judged' : 'ungraded'
}
