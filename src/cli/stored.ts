import { resolve } from 'node:path'
import pMap from 'p-map'
import { groupBy } from '../results/collections.ts'
import { isStandIn, modelNameOf, newestFirst } from '../results/latest.ts'
import { readResults, type StoredResults, stillUnfinished, storedSuites } from '../results/store.ts'
import { readPlans } from '../results/sweep-plan.ts'
import { readUnfinished } from '../results/unfinished.ts'
import { withVerified } from '../results/verified.ts'
import { LabError } from '../util/errors.ts'
import { plainLine } from '../util/plain-text.ts'
import { suggest } from '../util/suggest.ts'
import { offlineSettings } from './context.ts'
import type { ResultFlags } from './result-options.ts'

/** Every stored run, unfiltered. Damaged and unfinished ones are named on stderr, and a folder with no results is an error. */
export function loadStored(flags: ResultFlags): Promise<StoredResults> {
  return load(flags, loadFolder)
}

/** The same, with a stand-in for each case that was planned or begun and has no result. */
export function loadAccounts(flags: ResultFlags): Promise<StoredResults> {
  return load(flags, async (data, suite) => {
    const stored = await loadFolder(data, suite)
    const plans = await readPlans({ data, suite })
    for (const { path, reason } of plans.damaged) console.error(plainLine(`Passed over ${path}: ${reason}.`))
    const begun = (await pMap(stored.unfinished, readUnfinished, { concurrency: 4 })).flatMap((run) => run ?? [])
    return { ...stored, results: [...stored.results, ...begun, ...plans.results] }
  })
}

async function load(flags: ResultFlags, read: typeof loadFolder): Promise<StoredResults> {
  const { data, suite } = await offlineSettings({ data: flags.data?.[0], suite: flags.suite, tasks: flags.tasks })
  const all: StoredResults[] = []
  for (const folder of flags.data ?? [data]) all.push(await read(resolve(folder), suite))
  // A folder may hold copies of another's runs.
  const runs = groupBy(
    all.flatMap(({ results }) => results),
    (run) =>
      JSON.stringify([
        run.tool,
        run.scenario,
        run.timestamp,
        run.sweep,
        run.trial,
        modelNameOf(run),
        isStandIn(run) && run.ending,
      ]),
  )
  return {
    results: [...runs.values()].map((copies) => copies.sort(newestFirst)[0]),
    damaged: all.flatMap(({ damaged }) => damaged),
    unfinished: all.flatMap(({ unfinished }) => unfinished),
  }
}

async function loadFolder(data: string, suite: string | undefined): Promise<StoredResults> {
  const stored = await readResults(data, { suite })
  for (const { path, reason } of stored.damaged) console.error(plainLine(`Passed over ${path}: ${reason}.`))
  for (const dir of stillUnfinished(stored)) {
    console.error(plainLine(`Passed over ${dir}: it has no result, so it is still running or was killed.`))
  }
  if (stored.results.length > 0) return { ...stored, results: await withVerified(stored.results, { data, suite }) }
  const suites = storedSuites(data)
  const message =
    suite !== undefined
      ? `There are no results for the suite "${suite}" in ${data}. ${suggest(suite, suites)}`
      : suites.length > 0
        ? `The results in ${data} all belong to suites. Choose one with --suite: ${suites.join(', ')}.`
        : `There are no results in ${data}. Run some cases with "agent-lab run", or name another folder with --data.`
  throw new LabError('NO_RESULTS', plainLine(message))
}
