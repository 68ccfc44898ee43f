import type { Reporter, TestProject, Vitest } from 'vitest/node'
import type { Settings } from '../../settings/settings.ts'
import { LabError } from '../../util/errors.ts'
import { plainText } from '../../util/plain-text.ts'
import { Board } from './board.ts'
import { takeOverClicks } from './clicks.ts'
import { addToPage } from './page-additions.ts'
import { Pages } from './pages.ts'
import { rerunOnSave } from './saves.ts'

/** Whether anything in this run can show a test's attachments. A terminal only lists their names. */
export function showsAttachments({ config }: Vitest): boolean {
  return config.ui || config.reporters.some((reporter) => Array.isArray(reporter) && reporter[0] === 'html')
}

/** `vitest --ui` lists the cases and runs none until asked, as each may cost money. A filter counts as asking. */
export function setUpUi(lab: TestProject, settings: Settings): void {
  const { vitest } = lab
  const { config } = vitest
  const isFiltered = Boolean(config.testNamePattern || config.tagsFilter?.length)
  if (!config.watch) {
    if (isFiltered || !process.argv.includes('--ui') || Reflect.get(config, 'run')) return
    throw new LabError(
      'UI_NEEDS_WATCH',
      'Outside a terminal, "vitest --ui" would run every case and then close the UI. Add --watch, or use "vitest run".',
    )
  }

  addToPage(vitest)
  vitest.onFilterWatchedSpecification(({ project }) => project !== lab)
  if (!isFiltered) config.standalone = true
  let queue: ((ids: string[]) => unknown) | undefined
  const onInit = async (): Promise<void> => {
    const board = new Board()
    const pages = new Pages(lab, board)
    const list = async (): Promise<void> => {
      const specifications = (await vitest.globTestSpecifications()).filter(({ project }) => project === lab)
      const { testModules } = await vitest.collectTests(specifications)
      // Collecting tells no reporter.
      for (const module of testModules) if (module.project === lab) pages.collected(module, false)
      if (board.problem) vitest.logger.error(`\n${plainText(board.problem)}\n`)
    }
    queue = takeOverClicks({ lab, board, pages, list })
    if (!isFiltered) await withOtherFiles(vitest, list)
  }
  config.reporters.push({ onInit } satisfies Reporter)
  if (isFiltered) config.reporters.push(rerunOnSave(lab, settings, (ids) => queue?.(ids)))
}

/** In standalone mode the UI shows only files, and the whole matrix is one file. */
async function withOtherFiles(vitest: Vitest, list: () => Promise<void>): Promise<void> {
  for (const { project, moduleId } of await vitest.globTestSpecifications())
    vitest.state.clearFiles(project, [moduleId])
  // These are placeholders, which the UI is not given while they are local, and takes to be running unless skipped.
  for (const file of [...vitest.state.filesMap.values()].flat()) Object.assign(file, { local: false, mode: 'skip' })
  // From here on, a page that connects takes the tests from the state.
  vitest.config.standalone = false
  await list()
}
