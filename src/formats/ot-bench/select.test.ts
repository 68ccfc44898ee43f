import { relative } from 'node:path'
import { expect, it } from 'vitest'
import { tempTree } from '../../scenario/testing/temp-tree.ts'
import { findTaskFiles, selectTasks } from './select.ts'

const TASKS = [
  { group: 'Search (web)', name: 'search:base', tags: [] },
  { group: 'Search (web)', name: 'search/2', tags: ['slow', 'net'] },
  { group: 'Other', name: 'sum [a]', tags: ['quick'] },
]

it.each([
  [{}, ['search:base', 'search/2', 'sum [a]']],
  [{ scenario: ['Search (*)'] }, ['search:base', 'search/2']],
  [{ task: ['s*2'] }, ['search/2']],
  [{ task: ['search?[!0-9]*'] }, ['search:base']],
  [{ task: ['sum [a]'] }, ['sum [a]']],
  [{ tag: ['n?t', 'quick'] }, ['search/2', 'sum [a]']],
  [{ scenario: ['Other'], tag: ['*'] }, ['sum [a]']],
])('selects by %j', (filter, names) => {
  expect(selectTasks(TASKS, filter).map(({ name }) => name)).toEqual(names)
})

it.each(['search', 'search.base', '[z-a]'])('refuses %s, which selects nothing', (pattern) => {
  expect(() => selectTasks(TASKS, { task: [pattern] })).toThrow(/No task matches --task .*Choose from: search:base/)
})

it.each([
  ['b (1)', ['b (1)/c.YML', 'b (1)/deep/d.yaml']],
  ['b (1)/c.YML', ['b (1)/c.YML']],
  ['*.yaml', ['a.yaml']],
  ['gone.yaml', []],
])('finds the task files of %s', async (given, paths) => {
  const cwd = await tempTree({ 'a.yaml': '', 'b (1)/c.YML': '', 'b (1)/deep/d.yaml': '', 'b (1)/e.txt': '' })
  expect((await findTaskFiles(given, cwd)).map((path) => relative(cwd, path))).toEqual(paths)
})
