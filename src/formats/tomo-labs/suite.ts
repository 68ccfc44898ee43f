import { existsSync } from 'node:fs'
import { join } from 'node:path'
import type { TaskSet } from '../../scenario/task-set.ts'
import { type Entry, listFolder } from '../../util/folder.ts'
import { shellScenario } from './scenario.ts'

const isTask = ({ path }: Entry): boolean => existsSync(join(path, 'check.sh'))

/** A suite's folder, its `tasks/`, or one task. */
export async function openSuite(folder: Entry, root: string): Promise<TaskSet | undefined> {
  const foldersIn = async (dir: string): Promise<Entry[]> => (await listFolder(dir)).filter(({ isFolder }) => isFolder)
  const own = await foldersIn(folder.path)
  const below = own.find(({ name }) => name === 'tasks')
  const found = [[folder], own, below ? await foldersIn(below.path) : []].find((folders) => folders.some(isTask))
  return (
    found && { tasks: found.map((task) => ({ id: task.name, path: task.path, load: () => shellScenario(task, root) })) }
  )
}
