import { expect, it } from 'vitest'
import { calledName, toolKind } from './tool-kinds.ts'

const names = { shell: ['Run'], plan: ['task'], subagent: ['fork_helper'] }

it.each([
  ['Bash', 'shell'],
  ['run', 'shell'],
  ['TodoWrite', 'plan'],
  ['task', 'plan'],
  ['Agent', 'subagent'],
  ['team__fork_helper', 'subagent'],
  ['mcp__jobs__task', 'other'],
  ['jobs__plan', 'other'],
  ['planet', 'other'],
])('takes %s for %s', (name, kind) => {
  expect(toolKind(name, names)).toBe(kind)
})

it('sees through a dispatcher, and through nothing else', () => {
  expect(calledName('tool_call', { id: 'core:board', args: {} })).toBe('board')
  expect(calledName('tool_call', 'not JSON')).toBe('tool_call')
  expect(calledName('read', { id: 'core:board' })).toBe('read')
})
