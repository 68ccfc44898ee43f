import { type Dirent, existsSync, readdirSync, statSync } from 'node:fs'
import { basename, dirname, join, relative } from 'node:path'
import * as z from 'zod'
import type { Task, TaskLocation, TaskSet } from '../../scenario/task-set.ts'
import type { Settings } from '../../settings/settings.ts'
import { LabError } from '../../util/errors.ts'
import { readText } from '../../util/text.ts'
import { validate } from '../../util/validate.ts'
import { parseToml } from './plan.ts'
import { openRegistry } from './registry.ts'
import { loadTask } from './scenario.ts'

/** Harbor's own downloads put each task two folders down. */
const DEPTH = 3
const MARK = /^task\.toml$/i
const datasetSchema = z.object({
  dataset: z.object({ version: z.string().optional() }).optional(),
  tasks: z.array(z.object({ name: z.string().min(1) })).default([]),
})

export async function openSet(location: TaskLocation, settings: Settings): Promise<TaskSet | undefined> {
  const { name, path, isFolder } = location
  if (!isFolder && /\.json$/i.test(name)) return openRegistry(location, settings)
  if (!isFolder && !/\.toml$/i.test(name)) return undefined
  const root = isFolder ? path : dirname(path)
  const dirs = taskFolders(root, DEPTH)
  const names = new Map<string, number>()
  for (const dir of dirs) names.set(basename(dir), (names.get(basename(dir)) ?? 0) + 1)
  const tasks = dirs.map((dir): Task => {
    const id = names.get(basename(dir)) === 1 ? basename(dir) : relative(root, dir).replace(/[/\\]/g, '-')
    return { id, path: dir, load: () => loadTask(id, dir, settings) }
  })
  if (!isFolder && !MARK.test(name)) return openDataset(path, tasks)
  if (tasks.length > 0) return { tasks }
  if (existsSync(join(root, 'dataset.toml'))) return openDataset(join(root, 'dataset.toml'), tasks)
  const registry = { ...location, name: 'registry.json', path: join(root, 'registry.json'), isFolder: false }
  return existsSync(registry.path) ? openRegistry(registry, settings) : undefined
}

/** Among tasks, a folder that has an instruction and no `task.toml` is one too, so that it errors and is not lost. */
function taskFolders(dir: string, depth: number): string[] {
  const entries = readdirSync(dir, { withFileTypes: true })
  if (entries.some(({ name }) => MARK.test(name))) return [dir]
  if (depth === 0) return []
  const isFolder = (entry: Dirent): boolean =>
    entry.isDirectory() ||
    (entry.isSymbolicLink() && !!statSync(join(dir, entry.name), { throwIfNoEntry: false })?.isDirectory())
  const below = entries
    .filter((entry) => !entry.name.startsWith('.') && entry.name !== 'node_modules' && isFolder(entry))
    .map(({ name }) => join(dir, name))
    .sort()
    .map((path) => ({ path, found: taskFolders(path, depth - 1) }))
  const amongTasks = below.some(({ path, found }) => found[0] === path)
  return below.flatMap(({ path, found }) =>
    found.length === 0 && amongTasks && existsSync(join(path, 'instruction.md')) ? path : found,
  )
}

/** It names tasks by digests that only Harbor's service resolves, so they have to lie beside it. */
async function openDataset(file: string, beside: readonly Task[]): Promise<TaskSet> {
  const { dataset, tasks } = validate(datasetSchema, parseToml(await readText(file), file), file, 'BAD_TASKS')
  const byId = new Map(beside.map((task) => [task.id, task]))
  const fix = `Get the dataset with "harbor download", and name its folder in LAB_TASKS.`
  const found = tasks.map(({ name }): Task => {
    const id = basename(name)
    const absent = (): never => {
      throw new LabError('BAD_TASKS', `${file} names ${name}, but there is no folder ${id} beside it. ${fix}`)
    }
    return byId.get(id) ?? (beside.length > 0 ? { id, path: file, load: absent } : absent())
  })
  return { tasks: found, revision: dataset?.version }
}
