import { stat } from 'node:fs/promises'
import { basename, join, relative } from 'node:path'
import type { Settings } from '../../settings/settings.ts'
import type { TaskSource } from '../../settings/task-source.ts'
import { LabError, messageOf } from '../../util/errors.ts'
import { once } from '../../util/memoize.ts'
import { suggest } from '../../util/suggest.ts'
import { bareScenario } from '../bare-scenario.ts'
import { withoutLogin } from '../git/source.ts'
import type { Scenario } from '../scenario.ts'
import type { Task, TaskFormat, TaskLocation } from '../task-set.ts'
import { checkOutTasks } from './checkout.ts'
import { revisionOf } from './revision.ts'
import { sampleOf } from './sample.ts'

/** The tasks that the settings select. Their `load` never rejects: a malformed one comes back with a `problem`. */
export async function openTasks(
  source: TaskSource,
  settings: Settings,
  formats: readonly TaskFormat[],
): Promise<Task[]> {
  const { location, commit, shown } = await locate(source, settings.cache)
  for (const format of formats) {
    const set = await format.open(location, settings)
    if (!set) continue
    if (source.part && !set.isPart) {
      const revision = source.git ? '' : ` For a revision of a repository, write file://${shown}#${source.part}`
      throw new LabError(
        'BAD_TASKS',
        `${shown} has no set "${source.part}": only a registry.json holds several.${revision}`,
      )
    }
    if (set.tasks.length === 0) throw new LabError('BAD_TASKS', `${shown} holds no task. Check LAB_TASKS.`)
    const origin: Scenario['origin'] = once(async () => ({
      name: settings.suite ?? location.name,
      format: format.name,
      revision: set.revision ?? commit ?? (await revisionOf(location)),
    }))
    return sampleOf(named(distinct(set.tasks), settings.scenarios), settings).map((task) => ({
      ...task,
      load: async () => ({ ...(await loaded(task)), origin }),
    }))
  }
  const expected = formats.map(({ expects }) => `\n  - ${expects}`).join('')
  throw new LabError('BAD_TASKS', `${shown} is in no format that LAB_TASKS knows. It takes:${expected}`)
}

async function locate(
  { path: given, git, part }: TaskSource,
  cache: string,
): Promise<{ location: TaskLocation; commit?: string; shown: string }> {
  const checkout = git && (await checkOutTasks(git.url, git.revision, cache))
  const path = checkout ? join(checkout.dir, given) : given
  const shown = git ? `${withoutLogin(git.url)}#${git.revision}${given && `:${given}`}` : path
  const inside = !checkout || !relative(checkout.dir, path).startsWith('..')
  const stats = inside && (await stat(path).catch(() => undefined))
  if (!stats || !(stats.isFile() || stats.isDirectory())) {
    throw new LabError('BAD_TASKS', `LAB_TASKS names ${shown}, but there is no such file or folder.`)
  }
  const location = { name: basename(path), path, isFolder: stats.isDirectory(), part }
  return { location, commit: checkout?.commit, shown }
}

/** Two tasks of one name would share their results, so the later one errors. */
function distinct(tasks: Task[]): Task[] {
  const seen = new Map<string, number>()
  return tasks.map((task) => {
    const count = (seen.get(task.id) ?? 0) + 1
    seen.set(task.id, count)
    if (count === 1) return task
    const problem = `${task.path}: the id "${task.id}" is an earlier task's too. Rename or remove one.`
    return { ...task, id: `${task.id}.${count}`, load: () => Promise.reject(new LabError('BAD_TASK', problem)) }
  })
}

function named(tasks: Task[], names: readonly string[] | undefined): Task[] {
  if (!names) return tasks
  const byId = new Map(tasks.map((task) => [task.id, task]))
  return [...new Set(names)].map((name) => {
    const task = byId.get(name)
    if (task) return task
    throw new LabError('UNKNOWN_SCENARIO', `There is no task "${name}". ${suggest(name, [...byId.keys()])}`)
  })
}

async function loaded(task: Task): Promise<Scenario> {
  try {
    return await task.load()
  } catch (error) {
    return { ...bareScenario(task.id, task.path, []), problem: messageOf(error) }
  }
}
