import { realpath } from 'node:fs/promises'
import { dirname, join, resolve, sep } from 'node:path'
import * as z from 'zod'
import type { Task, TaskLocation, TaskSet } from '../../scenario/task-set.ts'
import { checkOutTasks } from '../../scenario/tasks/checkout.ts'
import type { Settings } from '../../settings/settings.ts'
import { LabError, messageOf } from '../../util/errors.ts'
import { memoize } from '../../util/memoize.ts'
import { suggest } from '../../util/suggest.ts'
import { readText } from '../../util/text.ts'
import { validate } from '../../util/validate.ts'
import { loadTask } from './scenario.ts'

const datasetSchema = z.object({
  name: z.string(),
  version: z.string(),
  metrics: z.array(z.object({ type: z.string().default('mean') })).default([]),
  tasks: z.array(z.looseObject({ name: z.string().min(1) })),
})
const entrySchema = z.object({ path: z.string(), git_url: z.string().nullish(), git_commit_id: z.string().nullish() })

type Dataset = z.output<typeof datasetSchema>

/** One dataset of a `registry.json`. A repository is fetched when the first of its tasks is wanted. */
export async function openRegistry(
  { name, path, part }: TaskLocation,
  settings: Settings,
): Promise<TaskSet | undefined> {
  const content = await readJson(path, /^registry\.json$/i.test(name))
  if (!Array.isArray(content) || !Array.isArray(content[0]?.tasks)) return undefined
  const dataset = choose(validate(z.array(datasetSchema), content, path, 'BAD_TASKS'), path, part)
  const checkOut = memoize((url: string) => memoize((commit: string) => checkOutTasks(url, commit, settings.cache)))
  const tasks = dataset.tasks.map(
    (entry): Task => ({
      id: entry.name,
      path,
      async load() {
        const where = `${path}, task ${entry.name}`
        const { path: inner, git_url, git_commit_id } = validate(entrySchema, entry, where, 'BAD_SCENARIO')
        const root = await realpath(git_url ? (await checkOut(git_url)(git_commit_id || 'HEAD')).dir : dirname(path))
        const dir = await realpath(resolve(root, inner)).catch(() => undefined)
        if (!dir || (git_url && !join(dir, sep).startsWith(join(root, sep)))) {
          throw new LabError(
            'BAD_SCENARIO',
            `${where}: field "path": there is no folder ${inner} in ${git_url ? 'its repository' : root}.`,
          )
        }
        const odd = dataset.metrics.filter(({ type }) => type !== 'mean').map(({ type }) => type)
        const warning = `${dataset.name} asks for the metric ${odd.join(' and ')}. Reports give the mean, and each result has its rewards.`
        return { ...(await loadTask(entry.name, dir, settings)), warnings: odd.length > 0 ? [warning] : [] }
      },
    }),
  )
  return { tasks, revision: dataset.version, isPart: true }
}

async function readJson(path: string, isOurs: boolean): Promise<unknown> {
  try {
    return JSON.parse(await readText(path))
  } catch (error) {
    if (isOurs) throw new LabError('BAD_TASKS', `${path} is not valid JSON: ${messageOf(error)}`)
    return undefined
  }
}

function choose(all: readonly Dataset[], path: string, part: string | undefined): Dataset {
  const labelOf = ({ name, version }: Dataset): string => `${name}@${version}`
  const matches = all.filter((each) => part === undefined || each.name === part || labelOf(each) === part)
  const [first, second] = matches
  if (first && !second) return first
  if (!first)
    throw new LabError('BAD_TASKS', `${path} has no dataset "${part}". ${suggest(part ?? '', all.map(labelOf))}`)
  const some = matches.slice(0, 10).map(labelOf).join(', ')
  throw new LabError(
    'BAD_TASKS',
    `${path} has ${matches.length} such datasets, among them ${some}. Choose one, as in ${path}#${labelOf(first)}.`,
  )
}
