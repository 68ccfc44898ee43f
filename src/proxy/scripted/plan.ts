import { instanceOf, objectFor } from './instance.ts'
import { fieldsOf, type Schema } from './json-schema.ts'
import type { Call, Moves } from './move.ts'
import type { Handle, Toolbox } from './toolbox.ts'

/** Marks the steps before `current` as done, and that one as under way. */
export type Planner = (current: number) => Moves<void>

const STATUSES = {
  completed: /complete|done|finish|closed/i,
  in_progress: /progress|active|doing|running/i,
  pending: /pending|todo|open|not.?started/i,
}
type Status = keyof typeof STATUSES

const ID = /^(\w+_)?id$|Id$/
const GIVEN_ID = /(?:#|\bid\b\W{1,4}|\b(?:task|item) (?=[\w-]+:))([\w-]+)/i
const STATUS = /^(status|state)$/i
const TITLE = /^(content|step|title|subject|description|text|task|name|markdown|plan|todos)$/i

function statusOf(index: number, current: number): Status {
  if (index === current) return 'in_progress'
  return index < current ? 'completed' : 'pending'
}

function valueFor(name: string, field: Schema, item: { id: string; title?: string; status?: Status }): unknown {
  const { id, title, status } = item
  if (ID.test(name)) return field.type === 'string' ? id : Number(id)
  if (STATUS.test(name) && status)
    return field.enum ? field.enum.find((value) => STATUSES[status].test(String(value))) : status
  if (field.type === 'boolean' && STATUSES.completed.test(name)) return status === 'completed'
  if (field.enum?.includes('task')) return 'task'
  if (name === 'priority' && field.type === 'string' && !field.enum) return 'medium'
  return TITLE.test(name) && field.type === 'string' && title ? instanceOf(field, title) : undefined
}

function itemFor(schema: Schema, item: { id: string; title?: string; status?: Status }): Record<string, unknown> {
  const given = fieldsOf(schema)
    // Any other optional id would point at something else, such as a parent.
    .filter(([name]) => !ID.test(name) || name === 'id' || schema.required?.includes(name))
    .map(([name, field]) => [name, valueFor(name, field, item)])
    .filter(([, value]) => value !== undefined)
  return objectFor(schema, item.title ?? 'Plan', Object.fromEntries(given))
}

/** The whole plan in one call: as a list of items, a list of lines, or a Markdown checklist. */
function wholePlan(tool: Handle, titles: string[], current: number): Call | undefined {
  const lines = titles.map((title, index) => `- [${index < current ? 'x' : ' '}] ${title}`)
  const fields = fieldsOf(tool.schema)
  const [name, field] =
    fields.find(([, each]) => each.items?.type === 'object') ??
    fields.find(([, each]) => each.type === 'array') ??
    fields.find(([each, { type }]) => TITLE.test(each) && type === 'string') ??
    []
  if (!name || !field) return undefined
  const { items } = field
  const list =
    items?.type === 'object'
      ? titles.map((title, index) => itemFor(items, { id: `${index + 1}`, title, status: statusOf(index, current) }))
      : lines
  return tool.call(objectFor(tool.schema, 'Plan', { [name]: field.type === 'array' ? list : lines.join('\n') }))
}

/** One tool creates an item and answers with its id; another sets an item's status. */
function itemPlanner(toolbox: Toolbox, create: Handle, update: Handle, titles: string[]): Planner {
  let ids: string[] = []
  return function* (current) {
    if (current === 0) {
      const calls = titles.map((title, index) => create.call(itemFor(create.schema, { id: `${index + 1}`, title })))
      const results = yield* toolbox.use(calls)
      ids = results.map((result, index) => GIVEN_ID.exec(result)?.[1] ?? `${index + 1}`)
    }
    const changed = [...ids.entries()].slice(Math.max(0, current - 1), current + 1)
    yield* toolbox.use(
      changed.map(([index, id]) => update.call(itemFor(update.schema, { id, status: statusOf(index, current) }))),
    )
  }
}

/** Undefined when none of the tools can hold a plan. */
export function plannerFor(toolbox: Toolbox, tools: Handle[], titles: string[]): Planner | undefined {
  const has = (tool: Handle, pattern: RegExp): boolean => fieldsOf(tool.schema).some(([name]) => pattern.test(name))
  const update = tools.find((tool) => has(tool, ID) && has(tool, STATUS))
  const create = tools.find((tool) => tool !== update && /create|add/i.test(tool.name))
  if (create && update) return itemPlanner(toolbox, create, update, titles)

  const tool = tools.find((each) => wholePlan(each, titles, 0))
  return (
    tool &&
    function* (current) {
      yield* toolbox.use([wholePlan(tool, titles, current) ?? []].flat())
    }
  )
}
