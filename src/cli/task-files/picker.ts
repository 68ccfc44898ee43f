import { relative } from 'node:path'
import { cancel, isCancel, log, multiselect, select } from '@clack/prompts'
import { LabError } from '../../errors.ts'
import { plainLine } from '../../results/plain-text.ts'
import { type Favourite, type Place, projectDir, readFavourites } from '../../task-file/project.ts'
import { readTaskFile } from '../../task-file/read-task-file.ts'
import { findTaskFiles } from '../../task-file/select.ts'
import type { Task } from '../../task-file/types.ts'

const HINT_CHARS = 100

/** One of the given files, or else of a favourite's, or else of those under `scenarios/`. None when the user cancels. */
export async function pickFile(given: string[], place: Place): Promise<string[]> {
  const groups = given.length > 0 ? [{ name: '', files: given }] : await groupsOf(place)
  if (!process.stdin.isTTY || !process.stdout.isTTY) {
    throw new LabError('NO_TERMINAL', '--tui needs a terminal. Without one, name the files, and choose with --task.')
  }
  const favourites = groups.map(({ name, files }) => ({ value: files, label: plainLine(name) }))
  const files = groups[0]?.name
    ? await select({ message: 'Favourites', options: favourites })
    : (groups[0]?.files ?? [])
  if (isCancel(files)) return cancelled()
  if (files.length === 1) return files
  const options = await Promise.all(
    files.map(async (value) => ({ value, label: plainLine(relative('.', value)), hint: await hintOf(value, place) })),
  )
  const file = await select({ message: 'Task file', options })
  return isCancel(file) ? cancelled() : [file]
}

/** All are ticked at first. None when the user cancels. */
export async function pickTasks(tasks: Task[]): Promise<Task[]> {
  const options = tasks.map((task) => ({ value: task.id, label: plainLine(`${task.group} / ${task.name}`) }))
  const picked = await multiselect({ message: 'Tasks to run', options, initialValues: tasks.map(({ id }) => id) })
  return isCancel(picked) ? cancelled() : tasks.filter(({ id }) => picked.includes(id))
}

async function groupsOf(place: Place): Promise<{ name: string; files: string[] }[]> {
  const favourites = await readFavourites(place)
  const wanted: Favourite[] = favourites.length > 0 ? favourites : [{ name: '', path: 'scenarios/{*,*/*}' }]
  const groups = []
  for (const { name, path } of wanted) {
    const inProject = await findTaskFiles(path, projectDir(place))
    const files = inProject.length > 0 ? inProject : await findTaskFiles(path, place.cwd)
    if (files.length > 0) groups.push({ name, files })
    else if (name) log.warn(plainLine(`The favourite "${name}" is left out: there is no YAML file at ${path}.`))
  }
  if (groups.length > 0) return groups
  throw new LabError(
    'NO_TASK_FILE',
    'There is no task file to pick. Name some, or list "favorites" in .onetool/ot-bench.yaml.',
  )
}

/** Picking a file that has a mistake shows it. */
function hintOf(path: string, place: Place): Promise<string | undefined> {
  return readTaskFile(path, place).then(
    ({ description }) => plainLine(description, HINT_CHARS) || undefined,
    () => 'has a mistake',
  )
}

function cancelled(): [] {
  cancel('Nothing was run.')
  return []
}
