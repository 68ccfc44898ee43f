import type { RunnerTask, RunnerTestCase } from 'vitest'
import { digest } from '../util/digest.ts'

export function testsOf(task: RunnerTask | undefined): RunnerTestCase[] {
  if (!task) return []
  return task.type === 'test' ? [task] : task.tasks.flatMap(testsOf)
}

/**
 * Gives a task, and those below it, ids that follow from their names. Vitest's own are positions, which a page that was
 * opened before a scenario was added would take for other cases.
 */
export function fixIds(task: RunnerTask, taken: Set<string>, parent = ''): void {
  let id = `${task.file.id}_${digest([parent, task.name])}`
  while (taken.has(id)) id = `${task.file.id}_${digest([id])}`
  taken.add(id)
  Object.defineProperty(task, 'id', { get: () => id, set() {}, enumerable: true })
  if (task.type === 'suite') for (const each of task.tasks) fixIds(each, taken, id)
}
