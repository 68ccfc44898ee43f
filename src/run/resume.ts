import { latestRuns, newestFirst } from '../results/latest.ts'
import type { Result } from '../results/schema.ts'
import { readResults } from '../results/store.ts'
import type { Settings } from '../settings/settings.ts'

type Identity = Pick<Result, 'tool' | 'trial' | 'trials' | 'fingerprints'>

/** `stored` is false when the verdict has to be written back, so that reports show it as the latest. */
export type Kept = { result: Result; stored: boolean }

const keyOf = ({ tool, trial, fingerprints }: Identity): string => JSON.stringify([tool, trial, fingerprints.case])

/** Finds the newest stored run of a case that reached a verdict with today's tool, scenario, model and settings. */
export async function finishedCases({ data, suite }: Settings): Promise<(wanted: Identity) => Kept | undefined> {
  const { results } = await readResults(data, { suite })
  const latest = new Set(latestRuns(results))
  const finished = results
    .filter(
      ({ status, attempts, attempts_max }) => status === 'passed' || (status === 'failed' && attempts >= attempts_max),
    )
    .sort((a, b) => newestFirst(b, a))
  const byKey = new Map(finished.map((run) => [keyOf(run), run]))
  return (wanted) => {
    const run = byKey.get(keyOf(wanted))
    if (!run) return undefined
    const { dir, ...result } = run
    if (latest.has(run) && run.trials === wanted.trials) return { result, stored: true }
    return { result: { ...result, trials: wanted.trials, kept_at: new Date().toISOString() }, stored: false }
  }
}
