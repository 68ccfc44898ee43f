import { LabError } from '../../util/errors.ts'
import { distinct, groupBy } from '../collections.ts'
import { type Conditions, conditionsKey, conditionsOf, latestRuns, newestFirst } from '../latest.ts'
import { describeConditions } from '../leaderboard.ts'
import type { Result } from '../schema.ts'
import type { StoredResults } from '../store.ts'
import type { Baseline } from './baseline.ts'
import { type Conclusion, comparePairs, type GateOptions, type PairVerdict } from './compare.ts'
import { type Gap, gapsOf, isDueVerdict } from './gaps.ts'
import { type Sample, sampleOf } from './sample.ts'

export interface Comparison extends Conditions {
  against: 'baseline' | 'tool'
  /** `incomplete` when there are gaps and nothing is worse. */
  verdict: Conclusion | 'incomplete'
  pairs: PairVerdict[]
  gaps: Gap[]
  notes: string[]
}

export type GateChoices = Omit<GateOptions, 'sampled'>

/** Holds the latest runs against a baseline, under the baseline's conditions. */
export function compareWithBaseline(baseline: Baseline, stored: StoredResults, options: GateChoices): Comparison {
  const latest = latestRuns(stored.results)
  const current = latest.filter((result) => conditionsKey(result) === conditionsKey(baseline))
  const runsOf = (tool: string): typeof current => current.filter((result) => result.tool === tool)
  const known = new Map(baseline.tools.map(({ tool, scenarios }) => [tool, scenarios.map(({ scenario }) => scenario)]))
  const isKnown = ({ tool, scenario }: Result): boolean => known.get(tool)?.includes(scenario) ?? false
  const extra = groupBy(
    current.filter((result) => result.status !== 'skipped' && !isKnown(result)),
    ({ tool }) => tool,
  )
  const isNew = ({ timestamp }: Result): boolean => timestamp.slice(0, 16) > baseline.newest_run.slice(0, 16)
  const old = current.filter((result) => isKnown(result) && !isNew(result))
  const [newest] = latest.toSorted(newestFirst)
  // The run that the user means to check is then one that cannot be compared, and the old one must not pass for it.
  const elsewhere = old.flatMap(({ tool, scenario, trial }): Gap[] => {
    const later = latest.find(
      (run) => run.tool === tool && run.scenario === scenario && isNew(run) && !current.includes(run),
    )
    if (!later || trial > 1) return []
    return [{ tool, scenario, reason: `since the baseline, it has run only as: ${describeConditions(later)}` }]
  })
  const gaps = [...[...known].flatMap(([tool, expected]) => gapsOf(tool, expected, runsOf(tool), stored)), ...elsewhere]
  const notes = [
    newest &&
      conditionsKey(newest) !== conditionsKey(baseline) &&
      `The newest run (${describeConditions(newest)}) is not compared, as the baseline's conditions differ.`,
    old.length > 0 && `Compared cases that have not been run since the baseline was saved: ${old.length}.`,
    ...[...extra].map(
      ([tool, runs]) => `Not in the baseline: ${tool} on ${distinct(runs.map(({ scenario }) => scenario)).join(', ')}.`,
    ),
  ].filter((note) => typeof note === 'string')
  const pairs = baseline.tools.map((sample): [Sample, Sample] => [sample, sampleOf(sample.tool, runsOf(sample.tool))])
  return conclude(baseline, pairs, options, { against: 'baseline', gaps, notes })
}

/** Holds one tool against another, under the newest conditions that both have run in. */
export function compareTools(
  reference: string,
  candidate: string,
  stored: StoredResults,
  options: GateChoices,
): Comparison {
  const tools = [reference, candidate]
  const latest = latestRuns(stored.results).filter(({ tool }) => tools.includes(tool))
  const shared = [...groupBy(latest.toSorted(newestFirst), conditionsKey).values()].filter((runs) =>
    tools.every((tool) => runs.some((run) => run.tool === tool)),
  )
  const conditions = shared[0]?.[0]
  if (!conditions) {
    throw new LabError(
      'NO_RESULTS',
      `${reference} and ${candidate} have no runs with the same model, source and sampling. Run both in one sweep.`,
    )
  }
  const current = latest.filter((result) => conditionsKey(result) === conditionsKey(conditions))
  const runsOf = (tool: string): typeof current => current.filter((result) => result.tool === tool)
  const expected = distinct(current.filter(isDueVerdict).map(({ scenario }) => scenario))
  if (expected.length === 0) {
    throw new LabError('NO_RESULTS', `Neither ${reference} nor ${candidate} has a graded case to compare.`)
  }
  const gaps = tools.flatMap((tool) => gapsOf(tool, expected, runsOf(tool), stored))
  const notes =
    shared.length > 1 ? ['Both also ran under other conditions; --model, --source and --sampling choose.'] : []
  const pair: [Sample, Sample] = [sampleOf(reference, runsOf(reference)), sampleOf(candidate, runsOf(candidate))]
  return conclude(conditions, [pair], options, { against: 'tool', gaps, notes })
}

function conclude(
  conditions: Conditions,
  samples: [Sample, Sample][],
  options: GateChoices,
  found: Pick<Comparison, 'against' | 'gaps' | 'notes'>,
): Comparison {
  const pairs = comparePairs(samples, { ...options, sampled: conditions.source === 'upstream' })
  const any = (verdict: Conclusion): boolean => pairs.some((pair) => pair.verdict === verdict)
  // A gate with nothing to measure has checked nothing.
  const incomplete = found.gaps.length > 0 || pairs.some(({ measures }) => measures.length === 0)
  const verdict = any('worse') ? 'worse' : incomplete ? 'incomplete' : any('better') ? 'better' : 'inconclusive'
  return { verdict, ...conditionsOf(conditions), pairs, ...found }
}
