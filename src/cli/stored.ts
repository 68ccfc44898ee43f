import { LabError } from '../errors.ts'
import { plainLine } from '../results/plain-text.ts'
import { readResults, type StoredResults, storedSuites } from '../results/store.ts'
import { suggest } from '../suggest.ts'
import { cliSettings } from './context.ts'
import type { ResultFlags } from './result-options.ts'

/** Every stored run, unfiltered. Damaged files are named on stderr, and having no results is an error. */
export async function loadStored(flags: ResultFlags): Promise<StoredResults> {
  const { data, suite } = await cliSettings({ data: flags.data, suite: flags.suite })
  const stored = await readResults(data, { suite })
  for (const { path, reason } of stored.damaged) console.error(plainLine(`Passed over ${path}: ${reason}.`))
  if (stored.results.length > 0) return stored
  const suites = storedSuites(data)
  const message =
    suite !== undefined
      ? `There are no results for the suite "${suite}" in ${data}. ${suggest(suite, suites)}`
      : suites.length > 0
        ? `The results in ${data} all belong to suites. Choose one with --suite: ${suites.join(', ')}.`
        : `There are no results in ${data}. Run some cases with "agent-lab run", or name another folder with --data.`
  throw new LabError('NO_RESULTS', plainLine(message))
}
