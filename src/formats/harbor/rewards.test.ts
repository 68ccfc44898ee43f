import { expect, it } from 'vitest'
import { tempTree } from '../../scenario/testing/temp-tree.ts'
import { judge } from './grader.ts'
import { meets, readRewards } from './rewards.ts'

it.each([
  [{ 'reward.txt': '\ufeff 0.5\r\n' }, { reward: 0.5 }],
  [{ 'reward.txt': '-.5e1' }, { reward: -5 }],
  [
    { 'reward.txt': '1', 'reward.json': '{"a": 0, "b": true}' },
    { a: 0, b: 1 },
  ],
])('reads %j', async (files, rewards) => {
  expect(await readRewards(await tempTree(files))).toEqual(rewards)
})

it.each([
  {},
  ...['', 'nan', 'inf', '1e999', '0x1', '1\n1', 'true'].map((text) => ({ 'reward.txt': text })),
  ...['', '1', '{}', '{"a": "1"}', '{"a": 1e999}', '{"a": null}'].map((text) => ({
    'reward.json': text,
    'reward.txt': '1',
  })),
  { 'reward.txt/1': '1' },
])('finds no reward in %j', async (files) => {
  expect(await readRewards(await tempTree(files))).toMatch(/reward\.(txt|json)/)
})

it('holds a step to its min_reward by name', () => {
  const answers = [
    meets({ reward: 0.5 }, 0.5),
    meets({ a: 1 }, 0),
    meets({ a: 1, b: 0 }, { a: 1 }),
    meets({ a: 0 }, undefined),
  ]
  expect(answers).toEqual([true, false, true, true])
})

it.each([
  ['mean', [{ reward: 1, speed: 0 }], 1, undefined, true, { reward: 1, speed: 0 }],
  ['mean', [{ a: 1, b: 0.9 }], 1, undefined, false, { a: 1, b: 0.9 }],
  ['mean', [{ a: 1 }, { a: 0, b: 1 }], 2, undefined, false, { a: 0.5, b: 0.5 }],
  ['mean', [{ reward: 1 }, { right: 1 }], 2, undefined, true, { reward: 0.5, right: 0.5 }],
  ['final', [{ reward: 0 }, { reward: 1 }], 2, undefined, true, { reward: 1 }],
  ['mean', [{ reward: 0.4 }], 2, 'min_reward', false, { reward: 0.4 }],
  ['mean', [{ reward: 1 }], 2, undefined, false, { reward: 0.5 }],
  ['final', [{ reward: 1 }], 2, undefined, false, { reward: 0 }],
])('judges the %s of %j in %i steps, ended by %s', (strategy, given, count, endedBy, passes, rewards) => {
  const steps = Array(count).fill({})
  const played = { steps: given.map((each) => ({ rewards: each, output: '' })), endedBy }
  const found = {}
  const judging = () =>
    judge(played, { config: { multi_step_reward_strategy: strategy, steps }, steps }, (more) =>
      Object.assign(found, more),
    )
  if (passes) judging()
  else expect(judging).toThrow(expect.objectContaining({ name: 'AssertionError' }))
  expect(found.rewards).toEqual(rewards)
})
