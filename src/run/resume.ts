import type { Result } from '../results/schema.ts'
import { readResults } from '../results/store.ts'
import type { Settings } from '../settings/settings.ts'

type Identity = Pick<Result, 'tool' | 'trial' | 'fingerprints'>

const keyOf = ({ tool, trial, fingerprints }: Identity): string => JSON.stringify([tool, trial, fingerprints.case])

/** Finds the newest stored run of a case that reached a verdict with today's tool, scenario, model and settings. */
export async function finishedCases({ data, suite }: Settings): Promise<(wanted: Identity) => Result | undefined> {
  const { results } = await readResults(data, { suite })
  const finished = results
    .filter(
      ({ status, attempts, attempts_max }) => status === 'passed' || (status === 'failed' && attempts >= attempts_max),
    )
    .sort((a, b) => a.timestamp.localeCompare(b.timestamp))
  const byKey = new Map(finished.map(({ dir, ...result }) => [keyOf(result), result]))
  return (wanted) => byKey.get(keyOf(wanted))
}
