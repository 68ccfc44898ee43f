import { statSync } from 'node:fs'
import { resolve } from 'node:path'
import { glob } from 'tinyglobby'
import { LabError } from '../../util/errors.ts'
import { suggest } from '../../util/suggest.ts'
import type { Task } from './types.ts'

/** Shell-style patterns. A task has to match one of each kind that is given. */
export interface TaskFilter {
  scenario?: string[]
  task?: string[]
  tag?: string[]
}

const NAMES: Record<keyof TaskFilter, (task: Task) => string[]> = {
  scenario: ({ group }) => [group],
  task: ({ name }) => [name],
  tag: ({ tags }) => tags,
}

/** The absolute paths of a file, of the YAML files below a folder, or of those that a glob matches. */
export async function findTaskFiles(given: string, cwd: string): Promise<string[]> {
  const path = resolve(cwd, given)
  const found = statSync(path, { throwIfNoEntry: false })
  if (found && !found.isDirectory()) return [path]
  const options = { cwd: found ? path : cwd, absolute: true, ignore: '**/node_modules/**' }
  return (await glob(found ? '**' : given, options)).filter((file) => /\.ya?ml$/i.test(file)).sort()
}

/** Selecting nothing is an error, which names what there is. */
export function selectTasks(tasks: readonly Task[], filter: TaskFilter): Task[] {
  let selected = [...tasks]
  for (const kind of ['scenario', 'task', 'tag'] as const) {
    const patterns = filter[kind]
    if (!patterns?.length) continue
    const known = [...new Set(selected.flatMap(NAMES[kind]))]
    selected = selected.filter((task) => NAMES[kind](task).some((name) => patterns.some((each) => matches(each, name))))
    if (selected.length > 0) continue
    const typed = patterns.map((pattern) => `--${kind} "${pattern}"`).join(' or ')
    throw new LabError('NO_TASKS', `No task matches ${typed}. ${suggest(patterns[0] ?? '', known)}`)
  }
  return selected
}

/** As Python's `fnmatch`: a name is no path, so `*` also matches a slash. */
function matches(pattern: string, name: string): boolean {
  const source = pattern.replace(/\*+|\[(!?)([^\]\\]+)\]|[^\w]/g, (token, negated?: string, members?: string) => {
    if (members) return `[${negated ? '^' : ''}${members.replace(/^\^/, '\\^')}]`
    return token.startsWith('*') ? '.*' : token === '?' ? '.' : `\\${token}`
  })
  try {
    return pattern === name || new RegExp(`^${source}$`, 's').test(name)
  } catch {
    // A range that runs backwards matches nothing.
    return false
  }
}
