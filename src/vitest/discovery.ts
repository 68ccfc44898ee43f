import pMap from 'p-map'
import { withCandidates } from '../formats/contracts/candidate/tools.ts'
import { harbor } from '../formats/harbor/format.ts'
import { otBenchFiles } from '../formats/ot-bench/format.ts'
import { polyglot } from '../formats/polyglot/format.ts'
import { sweBench } from '../formats/swe-bench/format.ts'
import { tomoLabsFolders, tomoLabsSuiteOf, tomoLabsSuites } from '../formats/tomo-labs/format.ts'
import { withTomoLabsTools } from '../formats/tomo-labs/tools.ts'
import { discoverScenarios, type ImportModule, type ScenarioFormat } from '../scenario/discover.ts'
import type { Scenario } from '../scenario/scenario.ts'
import type { Task, TaskFormat } from '../scenario/task-set.ts'
import { sampleOf } from '../scenario/tasks/sample.ts'
import type { Settings } from '../settings/settings.ts'
import { type Catalog, discoverTools, type ToolFormat } from '../tool/discover.ts'

const SCENARIO_FORMATS: readonly ScenarioFormat[] = [otBenchFiles, tomoLabsFolders]
const TASK_FORMATS: readonly TaskFormat[] = [polyglot, tomoLabsSuites, harbor, sweBench]
const TOOL_FORMATS: readonly ToolFormat[] = [withTomoLabsTools, withCandidates]

/** `wanted` spares the loading of a set's other tasks. Where it wants none, all are given. */
export async function findScenarios(
  settings: Settings,
  importModule: ImportModule,
  wanted: (id: string) => boolean = () => true,
): Promise<Scenario[]> {
  const tasks = await findTasks(settings)
  if (!tasks) return sampleOf(await discoverScenarios(settings, { importModule, formats: SCENARIO_FORMATS }), settings)
  const some = tasks.filter(({ id }) => wanted(id))
  // Thousands at once would run out of file handles.
  return pMap(some.length > 0 ? some : tasks, (task) => task.load(), { concurrency: 16 })
}

/** An id is known without running a scenario's module, or loading a task. */
export async function findScenarioIds(settings: Settings): Promise<string[]> {
  const found = (await findTasks(settings)) ?? (await findScenarios(settings, async () => ({})))
  return found.map(({ id }) => id)
}

export function findTools(settings: Settings): Promise<Catalog> {
  return discoverTools(settings, TOOL_FORMATS)
}

async function findTasks(settings: Settings): Promise<Task[] | undefined> {
  const source = settings.tasks ?? tomoLabsSuiteOf(settings)
  return source && (await import('../scenario/tasks/open.ts')).openTasks(source, settings, TASK_FORMATS)
}
