import { expect, it } from 'vitest'
import * as z from 'zod'
import { agentFor, tool } from './testing/agent.ts'
import { scriptOf, workTree } from './testing/work-tree.ts'

const script = scriptOf(['true', 'true'], true)

function recording<T extends z.ZodType>(name: string, schema: T, reply: (count: number) => string = () => 'Saved.') {
  const seen: z.output<T>[] = []
  return { seen, ...tool(name, schema, (args) => reply(seen.push(args))) }
}

it("keeps a list current, in the tool's own words", () => {
  const item = z.strictObject({ id: z.int(), text: z.string(), state: z.enum(['dropped', 'done', 'doing', 'todo']) })
  const plan = recording('todo', z.strictObject({ note: z.string().optional(), items: z.array(item) }))
  const agent = agentFor(script, [workTree().shell, plan])
  agent.ask('Do it.')
  expect(agent.called).toEqual(['todo', 'bash', 'todo', 'bash', 'todo'])
  expect(plan.seen.map(({ items }) => items.map(({ id, text, state }) => `${id} ${text} ${state}`))).toEqual([
    ['1 Part 1 doing', '2 Part 2 todo'],
    ['1 Part 1 done', '2 Part 2 doing'],
    ['1 Part 1 done', '2 Part 2 done'],
  ])
})

it.each(['Created (ID: fNe).', 'Task #fNe created: Part', 'Created task fNe: Part'])(
  'creates items one by one, and updates them by the id in %j',
  (said) => {
    const fields = z.strictObject({ title: z.string(), parentId: z.string().optional() })
    const create = recording('job_create', fields, (count) => said.replace('N', count))
    const update = recording(
      'job_set',
      z.strictObject({ jobId: z.string(), status: z.enum(['open', 'active', 'closed']) }),
    )
    agentFor(script, [workTree().shell, update, create], { names: { plan: ['job_create', 'job_set'] } }).ask('Do it.')
    expect(create.seen).toEqual([{ title: 'Part 1' }, { title: 'Part 2' }])
    expect(update.seen.map(({ jobId, status }) => `${jobId} ${status}`)).toEqual([
      'f1e active',
      'f1e closed',
      'f2e active',
      'f2e closed',
    ])
  },
)

it('writes a checklist for a tool that takes text', () => {
  const plan = recording('plan', z.strictObject({ markdown: z.string() }))
  agentFor(script, [workTree().shell, plan]).ask('Do it.')
  expect(plan.seen[1]).toEqual({ markdown: '- [x] Part 1\n- [ ] Part 2' })
})

it.each([
  ['the script has no plan', scriptOf(['true']), 'plan'],
  ['the tool only switches modes', scriptOf(['true'], true), 'enter_plan_mode'],
])('makes no plan when %s', (_, played, name) => {
  const agent = agentFor(played, [workTree().shell, recording(name, z.object({ plan: z.string() }))])
  agent.ask('Do it.')
  expect(agent.called).toEqual(['bash'])
})
