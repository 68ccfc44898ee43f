import { byText, groupBy } from './collections.ts'
import type { Result } from './schema.ts'

export type Conditions = Pick<Result, 'suite' | 'model' | 'source' | 'sampling' | 'protocol' | 'reasoning'>

export function conditionsOf({ suite, model, source, sampling, protocol, reasoning }: Conditions): Conditions {
  return { suite, model, source, sampling, protocol, reasoning }
}

/** Results may share a table, or be compared, only when this is equal. */
export function conditionsKey(conditions: Conditions): string {
  return JSON.stringify(Object.values(conditionsOf(conditions)))
}

/**
 * The latest run of each tool on each scenario, with all its trials. Shards and a resumed sweep have sweep ids of their
 * own, so the other trials are the newest with the same tool, scenario, limits and number of trials.
 */
export function latestRuns<R extends Result>(results: readonly R[]): R[] {
  const pairs = groupBy(results, (result) => JSON.stringify([conditionsKey(result), result.tool, result.scenario]))
  return [...pairs.values()]
    .flatMap((runs) => {
      const setUp = setUpOf(runs.sort(newestFirst)[0])
      const alike = runs.filter((run) => setUpOf(run) === setUp)
      return [...groupBy(alike, ({ trial }) => trial).values()].map(([newest]) => newest)
    })
    .sort((a, b) => byText(a.tool, b.tool) || byText(a.scenario, b.scenario) || a.trial - b.trial)
}

export function newestFirst(a: Result, b: Result): number {
  // Folder names tell only the second.
  const moment = (run: Result): string => run.timestamp.slice(0, 16) + (run.attempt_log[0]?.started_at ?? '')
  return byText(moment(b), moment(a)) || byText(b.timestamp, a.timestamp)
}

function setUpOf({ trials, attempts_max, limits, fingerprints }: Result): string {
  const { max_turns, timeout_s, max_tokens, max_cost_usd } = limits
  const { tool, scenario } = fingerprints
  return [trials, attempts_max, tool, scenario, max_turns, timeout_s, max_tokens, max_cost_usd].join()
}
