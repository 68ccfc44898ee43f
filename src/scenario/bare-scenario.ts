import type { Scenario } from './scenario.ts'

/** A scenario with a prompt and nothing else. */
export function bareScenario(id: string, path: string, prompts: string[]): Scenario {
  return {
    id,
    path,
    description: '',
    tags: [],
    prompts,
    needs: [],
    network: false,
    approvals: 0,
    limits: {},
    script: { prompts: [], plan: false },
    populate: async () => {},
    stages: [],
    grading: { check: () => ({ ungraded: true }) },
  }
}
