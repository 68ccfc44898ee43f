import type { RunnerTask } from 'vitest'
import type { Reporter, TestModule, TestProject, Vitest } from 'vitest/node'
import { LabError } from '../util/errors.ts'

/** Whether anything in this run can show a test's attachments. A terminal only lists their names. */
export function showsAttachments({ config }: Vitest): boolean {
  return config.ui || config.reporters.some((reporter) => Array.isArray(reporter) && reporter[0] === 'html')
}

/** `vitest --ui` lists the cases and runs none until asked, as each may cost money. A filter counts as asking. */
export function waitForClicks(vitest: Vitest, lab: TestProject): void {
  const { config } = vitest
  if (!config.ui || config.testNamePattern || config.tagsFilter?.length) return
  if (!config.watch) {
    if (!process.argv.includes('--ui') || Reflect.get(config, 'run')) return
    throw new LabError(
      'UI_NEEDS_WATCH',
      'Outside a terminal, "vitest --ui" would run every case and then close the UI. Add --watch, or use "vitest run".',
    )
  }

  config.standalone = true
  vitest.onFilterWatchedSpecification(({ project }) => project !== lab)
  config.reporters.push({ onInit: () => listCases(vitest, lab) } satisfies Reporter)
}

/** In standalone mode the UI shows only files, and the whole matrix is one file. */
async function listCases(vitest: Vitest, lab: TestProject): Promise<void> {
  const specifications = await vitest.globTestSpecifications()
  for (const { project, moduleId } of specifications) vitest.state.clearFiles(project, [moduleId])
  const { testModules } = await vitest.collectTests(specifications.filter(({ project }) => project === lab))
  for (const file of [...vitest.state.filesMap.values()].flat()) {
    // The other projects' files are placeholders, which the UI is not given while they are local.
    Object.assign(file, { local: false })
    showAsIdle(file)
  }
  // From here on, a page that connects takes the tests from the state.
  vitest.config.standalone = false
  // Collecting tells no reporter, so a page that is open already would miss it. `report` is not in Vitest's types.
  const reporting = vitest as unknown as { report(hook: 'onTestModuleCollected', module: TestModule): Promise<void> }
  for (const module of testModules) if (module.project === lab) await reporting.report('onTestModuleCollected', module)
}

/** The UI takes a task with no result to be running, unless it is skipped. */
function showAsIdle(task: RunnerTask): void {
  if (!task.result) task.mode = 'skip'
  if (task.type === 'suite') task.tasks.forEach(showAsIdle)
}
