import { relative, resolve, sep } from 'node:path'
import { readSecrets, type Whereabouts } from './project.ts'
import { readEvaluator } from './read-evaluator.ts'
import { readServer, readTimeout } from './read-server.ts'
import { readTask } from './read-task.ts'
import type { Task, TaskFile } from './types.ts'
import { Variables } from './variables.ts'
import { readYaml } from './yaml-source.ts'

const DEFAULT_TIMEOUT_SECONDS = 120

/** Reads an ot-bench file. A mistake throws a `LabError` that names the file, the line and the key. */
export async function readTaskFile(file: string, where: Whereabouts): Promise<TaskFile> {
  const path = resolve(where.cwd, file)
  const variables = new Variables(await readSecrets(where), where.env)
  const { top, warnings } = await readYaml(path, (text, field) => variables.inTask(text, field))
  const keys = top.keys('description', 'defaults', 'servers', 'evaluators', 'scenarios', 'evaluate')
  keys.evaluate.given?.warn('it applies to no task. Give each task its own "evaluate".')

  const defaults = keys.defaults.keys('timeout', 'model', 'system_prompt')
  const model = defaults.model.given?.text().trim()
  const shared = {
    model,
    variables,
    timeoutSeconds: readTimeout(defaults.timeout) ?? DEFAULT_TIMEOUT_SECONDS,
    systemPrompt: defaults.system_prompt.given?.text().trim(),
    servers: new Map(
      [...keys.servers.entries()].map(([name, field]) => [name, readServer(name, field, variables, where.cwd)]),
    ),
    evaluators: new Map([...keys.evaluators.entries()].map(([name, field]) => [name, readEvaluator(field, model)])),
  }

  variables.checkPrompt(defaults.system_prompt)

  const prefix = relative(where.cwd, path)
    .replaceAll(sep, '/')
    .replace(/^scenarios\/|\.yaml$/g, '')
  const tasks = new Map<string, Task>()
  for (const scenario of keys.scenarios.oneOrMore()) {
    const { name, description, tasks: list } = scenario.keys('name', 'description', 'tasks')
    const around = { ...shared, group: name.text().trim(), description: description.given?.text().trim() ?? '' }
    if (!list.given) list.warn('it has no task.')
    for (const field of list.oneOrMore()) {
      const task = readTask(field, around)
      const wanted = `${prefix}/${task.group}/${task.name}`
      let id = wanted
      for (let copy = 2; tasks.has(id); copy++) id = `${wanted} #${copy}`
      tasks.set(id, { ...task, id })
    }
  }
  if (tasks.size === 0)
    keys.scenarios.fail('there is no task. A task file has a list of scenarios, each with a name and tasks.')

  const description = keys.description.given?.text().trim() ?? ''
  return { path, description, tasks: [...tasks.values()], secrets: variables.secrets, warnings: [...warnings] }
}
