import { LabError } from '../../util/errors.ts'
import type { Result } from '../schema.ts'
import { type Filters, resolveNames } from '../select.ts'
import type { Baseline } from './baseline.ts'

/**
 * The part of a baseline, and of the results, that the filters name. Names are looked up in the baseline, so that a
 * case that was not run is still expected.
 */
export function narrow<R extends Result>(
  baseline: Baseline,
  results: readonly R[],
  filters: Filters,
): { baseline: Baseline; results: R[] } {
  const fixed = (['tag', 'model', 'source', 'sampling'] as const).find((field) => filters[field])
  if (fixed) {
    throw new LabError(
      'BAD_FLAG',
      `A baseline fixes what is compared, so --${fixed} does not apply. Narrow it with --tool or --scenario, or save another.`,
    )
  }
  const matcher = (field: 'tool' | 'scenario', known: string[]): ((name: string) => boolean) => {
    const wanted = filters[field] && resolveNames(field, filters[field], known, 'The baseline has nothing')
    return (name) => wanted?.has(name) ?? true
  }
  const hasTool = matcher(
    'tool',
    baseline.tools.map(({ tool }) => tool),
  )
  const chosen = baseline.tools.filter(({ tool }) => hasTool(tool))
  const hasScenario = matcher(
    'scenario',
    chosen.flatMap(({ scenarios }) => scenarios.map(({ scenario }) => scenario)),
  )
  const tools = chosen
    .map((sample) => ({ ...sample, scenarios: sample.scenarios.filter(({ scenario }) => hasScenario(scenario)) }))
    .filter(({ scenarios }) => scenarios.length > 0)
  return {
    baseline: { ...baseline, tools },
    results: results.filter(({ tool, scenario }) => hasTool(tool) && hasScenario(scenario)),
  }
}
