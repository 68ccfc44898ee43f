import { splitPrompts } from '../../scenario/prompts.ts'
import { suggest } from '../../util/suggest.ts'
import type { Field } from './field.ts'
import { readArguments, readScripted } from './read-calls.ts'
import { readEvaluator } from './read-evaluator.ts'
import { readTimeout, type ServerEntry } from './read-server.ts'
import type { DirectTask, Evaluator, HarnessTask } from './types.ts'
import type { Variables } from './variables.ts'

/** What a task takes from the rest of its file. */
export interface Surroundings {
  group: string
  description: string
  timeoutSeconds: number
  model?: string
  systemPrompt?: string
  servers: ReadonlyMap<string, ServerEntry>
  evaluators: ReadonlyMap<string, Evaluator>
  variables: Variables
}

export function readTask(field: Field, around: Surroundings): DirectTask | HarnessTask {
  const keys = field.keys(
    ...(['name', 'description', 'type', 'server', 'timeout', 'tags', 'evaluate'] as const),
    ...(['prompt', 'model', 'scripted', 'tool', 'arguments'] as const),
  )
  const type = keys.type.given?.text().trim().toLowerCase() ?? (keys.tool.given ? 'direct' : 'harness')
  const timeoutSeconds = readTimeout(keys.timeout) ?? around.timeoutSeconds
  const servers = new Set(keys.server.oneOrMore().map((name) => lookUp(name, around.servers, 'server')))
  const evaluate = keys.evaluate.given
  const common = {
    name: keys.name.text().trim(),
    group: around.group,
    description: keys.description.given?.text().trim() ?? around.description,
    tags: keys.tags.oneOrMore().map((tag) => tag.text().trim()),
    servers: [...servers].map((server) => ({ ...server, timeoutSeconds: server.timeoutSeconds ?? timeoutSeconds })),
    timeoutSeconds,
    evaluator:
      evaluate?.kind === 'scalar'
        ? lookUp(evaluate, around.evaluators, 'evaluator')
        : evaluate && readEvaluator(evaluate, around.model),
  }
  const unused = (...fields: Field[]): void => {
    for (const other of fields) other.given?.warn(`a ${type} task does not use it.`)
  }

  if (type === 'direct') {
    if (servers.size === 0) keys.server.fail('a direct task needs a server.')
    unused(keys.prompt, keys.model, keys.scripted)
    return { ...common, type, tool: keys.tool.text().trim(), arguments: readArguments(keys.arguments) }
  }
  if (type !== 'harness') return keys.type.fail(`it must be harness or direct, but it is "${type}".`)
  const prompts = splitPrompts(keys.prompt.given?.text() ?? '')
  if (prompts.length === 0) keys.prompt.fail('a task needs a prompt, or a "tool" to call directly.')
  unused(keys.tool, keys.arguments)
  around.variables.checkPrompt(keys.prompt)
  return {
    ...common,
    type,
    prompts,
    systemPrompt: around.systemPrompt,
    model: keys.model.given?.text().trim() ?? around.model,
    scripted: keys.scripted.given && readScripted(keys.scripted, prompts),
  }
}

function lookUp<T>(field: Field, known: ReadonlyMap<string, T>, what: string): T {
  const name = field.text().trim()
  return known.get(name) ?? field.fail(`there is no ${what} "${name}". ${suggest(name, [...known.keys()])}`)
}
