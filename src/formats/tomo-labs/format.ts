import type { ScenarioFormat } from '../../scenario/discover.ts'
import { indexFolder } from '../../util/folder.ts'

export const tomoLabsFolders: ScenarioFormat = {
  async load(entry, { root }) {
    if (!entry.isFolder || !(await indexFolder(entry.path))('check.sh')) return undefined
    return [await (await import('./scenario.ts')).shellScenario(entry, root)]
  },
}
