import { join, relative, sep } from 'node:path'
import type { RunnerTask } from 'vitest'
import type { Reporter, TestProject } from 'vitest/node'
import type { Settings } from '../../settings/settings.ts'
import { testsOf } from '../tasks.ts'

/** An editor may write a file in several steps. */
const SETTLE_MS = 200

const scenarioOf = (task: RunnerTask): string => (task.suite ? scenarioOf(task.suite) : task.name)

/** When a file of a scenario is saved, queues those of its cases that the filter chose at the start. */
export function rerunOnSave(
  lab: TestProject,
  { root, suite = '' }: Settings,
  queue: (ids: string[]) => unknown,
): Reporter {
  const folder = join(root, 'scenarios', suite)
  let chosen: { id: string; scenario: string }[] | undefined
  const timers = new Map<string, NodeJS.Timeout>()
  lab.vitest.vite.watcher.add(folder).on('change', (path) => {
    const [saved = ''] = relative(folder, path).split(sep)
    const ids = chosen?.flatMap(({ id, scenario }) => (scenario === saved ? id : [])) ?? []
    clearTimeout(timers.get(saved))
    if (ids.length > 0) timers.set(saved, setTimeout(queue, SETTLE_MS, ids))
  })
  return {
    onTestModuleCollected(module) {
      if (module.project !== lab || chosen?.length) return
      const tests = testsOf(Reflect.get(module, 'task')).filter(({ mode }) => mode === 'run')
      chosen = tests.map((test) => ({ id: test.id, scenario: scenarioOf(test) }))
    },
  }
}
