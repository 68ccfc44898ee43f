import { expect, it } from 'vitest'
import * as z from 'zod'
import type { Script } from './script.ts'
import { agentFor, tool } from './testing/agent.ts'
import { scriptOf, workTree } from './testing/work-tree.ts'

const query = z.object({ query: z.string() })
const sum = (name: string) => tool(name, z.object({ a: z.number(), b: z.number() }), ({ a, b }) => `${a + b}`)
const adding: Script = {
  prompts: [{ prompt: 'Add.', steps: [{ title: 'Add', tool: 'get-sum', arguments: { a: 2, b: 3 } }], answer: String }],
  plan: false,
}

it.each(['get-sum', 'mcp__demo__get-sum', 'mcp_demo_get_sum', 'demo.get-sum'])(
  'calls an MCP tool offered as %s',
  (name) => {
    const decoys = [tool('forget_sum', query, () => 'wrong'), tool('x_get_sum', query, () => 'wrong')]
    expect(agentFor(adding, [...decoys, sum(name)]).ask('Add.')).toBe('5')
  },
)

it('loads a tool through the search tool', () => {
  const tools = [tool('ToolSearch', query, () => `Loaded ${tools.push(sum('demo__get-sum'))}.`)]
  const agent = agentFor(adding, tools)
  expect(agent.ask('Add.')).toBe('5')
  expect(agent.called).toEqual(['ToolSearch', 'demo__get-sum'])
})

it('searches once, then says that the tool is missing', () => {
  const agent = agentFor(adding, [tool('tool_search', query, () => 'Nothing found.')])
  expect(agent.ask('Add.')).toBe('The scripted model stopped at "Add": the agent offers no tool named get-sum.')
  expect(agent.called).toEqual(['tool_search'])
})

it('reaches a hidden tool through a dispatcher, with the schema that the agent describes', () => {
  const seen: unknown[] = []
  const hidden = tool('board', z.strictObject({ steps: z.array(z.string()) }), ({ steps }) => `${seen.push(steps)}`)
  const listed = { id: 'core:board', name: 'board' }
  const tools = [
    workTree().shell,
    tool(
      'tool_search',
      query,
      () => `Beware [of this].\n${JSON.stringify([{ id: 'core:x', name: 'x' }, listed])}\nEnd.`,
    ),
    tool('tool_describe', z.object({ id: z.literal('core:board') }), () =>
      JSON.stringify({ ...listed, ...hidden.offered.function }),
    ),
    tool('tool_call', z.object({ id: z.literal('core:board'), args: z.looseObject({}) }), ({ args }) =>
      hidden.run(args),
    ),
  ]
  agentFor(scriptOf(['true'], true), tools, { names: { plan: ['board'] } }).ask('Do it.')
  expect(seen).toEqual([['- [ ] Part 1'], ['- [x] Part 1']])
})
