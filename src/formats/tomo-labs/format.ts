import { existsSync } from 'node:fs'
import { join } from 'node:path'
import type { ScenarioFormat } from '../../scenario/discover.ts'
import type { TaskFormat } from '../../scenario/task-set.ts'
import type { Settings } from '../../settings/settings.ts'
import type { TaskSource } from '../../settings/task-source.ts'
import { indexFolder } from '../../util/folder.ts'

export const tomoLabsFolders: ScenarioFormat = {
  async load(entry, { root }) {
    if (!entry.isFolder || !(await indexFolder(entry.path))('check.sh')) return undefined
    return [await (await import('./scenario.ts')).shellScenario(entry, root)]
  },
}

export const tomoLabsSuites: TaskFormat = {
  name: 'tomo-labs',
  expects: 'a tomo-labs suite, with tasks/NAME/check.sh',
  open: async (location, { root }) =>
    location.isFolder ? (await import('./suite.ts')).openSuite(location, root) : undefined,
}

/** `LAB_SUITE` also finds `evals/NAME/tasks`, as tomo-labs' own `--suite` does. */
export function tomoLabsSuiteOf({ root, suite }: Settings): TaskSource | undefined {
  if (!suite || existsSync(join(root, 'scenarios', suite))) return undefined
  const path = join(root, 'evals', suite)
  return existsSync(join(path, 'tasks')) ? { path } : undefined
}
