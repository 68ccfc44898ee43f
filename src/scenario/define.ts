import type { ScenarioDefinition } from './scenario.ts'
import type { Checker, ScenarioOptions } from './types.ts'

/** A scenario whose suite has one case for each tool, graded by `check`. Make it the default export of `scenario.ts`. */
export function defineScenario({ check, ...options }: ScenarioOptions & { check: Checker }): ScenarioDefinition {
  return { options, grading: { check } }
}

/**
 * A scenario with a hand-written suite. Call `describe.each(tools)('%s', ...)` in it, with this package's `it` inside.
 */
export function defineSuite(options: ScenarioOptions, suite: (tools: string[]) => void): ScenarioDefinition {
  return { options, grading: { suite } }
}
