import type { Reporter, TestProject } from 'vitest/node'

/** On Vitest itself, which outlasts a change of its config. */
const SPENT = Symbol.for('vitest-agent-lab.spentUsd')

/** Each run of watch mode or the UI is a sweep in a new worker. This hands each what the earlier ones spent. */
export function carrySpend(lab: TestProject): Reporter {
  const handOn = (): void => lab.provide('agentLabSpentUsd', Reflect.get(lab.vitest, SPENT))
  handOn()
  return {
    onTestModuleEnd(module) {
      const spent = module.meta().labSpentUsd
      if (spent === undefined) return
      Reflect.set(lab.vitest, SPENT, spent)
      handOn()
    },
  }
}
