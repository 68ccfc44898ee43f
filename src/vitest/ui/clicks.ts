import type { RunnerTestCase } from 'vitest'
import type { TestProject } from 'vitest/node'
import { testsOf } from '../tasks.ts'
import type { Board } from './board.ts'
import { casesInView } from './in-view.ts'
import type { Pages } from './pages.ts'

/** What a page's buttons call. They are not in Vitest's types. */
interface Buttons {
  rerunTask(id: string): Promise<unknown>
  rerunFiles(files?: string[], trigger?: string, allTestsRun?: boolean, fromPage?: unknown): Promise<unknown>
}

export interface Session {
  lab: TestProject
  board: Board
  pages: Pages
  /** Collects the cases again, and runs none. */
  list(): Promise<void>
}

/**
 * Takes over the buttons, so that they run the cases that were meant, each once, and one run at a time. Vitest would run
 * a whole file for "Rerun filtered", and start a run for every click. It gives the way to queue cases.
 */
export function takeOverClicks({ lab, board, pages, list }: Session): (ids: string[]) => Promise<unknown> {
  const { vitest } = lab
  const own: Buttons = Object.getPrototypeOf(vitest)
  let last: Promise<unknown> = Promise.resolve()
  const inTurn = (work: () => Promise<unknown>): Promise<unknown> => {
    last = last
      .then(() => vitest.waitForTestRunEnd())
      .then(work)
      .catch((error: unknown) => vitest.logger.error(error))
    return last
  }

  const queue = (ids: string[]): Promise<unknown> => {
    board.queue(ids)
    pages.refresh()
    return inTurn(async () => {
      const testIds = board.take()
      if (testIds.length === 0 || !board.file) return
      await vitest.rerunTestSpecifications([lab.createSpecification(board.file.filepath, { testIds })])
    })
  }

  const run = (cases: RunnerTestCase[] | string): Promise<unknown> => {
    pages.say()
    if (board.tests.length === 0) return inTurn(list)
    const fresh = typeof cases === 'string' ? [] : cases.filter((test) => !board.isDue(test))
    if (typeof cases === 'string') pages.say(`${cases} So no case was run: use the play buttons.`)
    else if (fresh.length === 0) pages.say('That is running or waiting already, so it was not started again.')
    return queue(fresh.map(({ id }) => id))
  }

  const isLab = (path: string): boolean => vitest.getModuleSpecifications(path).some(({ project }) => project === lab)
  Object.assign(vitest, {
    rerunTask(id) {
      const task = vitest.state.idMap.get(id)
      if (!task || !isLab(task.file.filepath)) return inTurn(() => own.rerunTask.call(vitest, id))
      const meant = new Set(testsOf(task).map((test) => test.id))
      const cases = board.tests.filter((test) => meant.has(test.id))
      return run(cases.length > 0 ? cases : 'That is no longer in the project.')
    },
    rerunFiles(files, trigger, allTestsRun, fromPage) {
      const others = files?.filter((path) => !isLab(path)) ?? []
      if (!fromPage || others.length === files?.length) {
        return inTurn(() => own.rerunFiles.call(vitest, files, trigger, allTestsRun, fromPage))
      }
      if (others.length > 0) void inTurn(() => own.rerunFiles.call(vitest, others, trigger, allTestsRun, true))
      return run(casesInView(fromPage, board, vitest.config.slowTestThreshold))
    },
  } satisfies Buttons)
  return queue
}
