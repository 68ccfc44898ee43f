import { expect, it } from 'vitest'
import { tempTree } from '../../../scenario/testing/temp-tree.ts'
import { loadSettings } from '../../../settings/settings.ts'
import { startFakeUpstream } from '../../../testing/fake-upstream.ts'
import { askJudge } from './judge.ts'

it('adds what a regrade’s new question costs to the earlier spend, and pays for no question twice', async () => {
  const usage = { prompt_tokens: 100, completion_tokens: 10, cost: 0.5 }
  await using upstream = await startFakeUpstream((_, index) => ({ text: `{"score": ${index + 1}0}`, usage }))
  const dir = await tempTree({})
  const settings = loadSettings({ cwd: dir, env: { LAB_UPSTREAM: upstream.url, LAB_MODEL: 'm' } })
  const findings = []
  const context = { settings, signal: new AbortController().signal, report: ({ judge }) => findings.push(judge) }
  for (const prompt of ['Is it right? {response}', 'Is it kind? {response}', 'Is it kind? {response}']) {
    await askJudge({ prompt }, 'Yes.', dir, context)
  }
  expect(findings.map(({ score, tokens, cost }) => [score, tokens.total, cost.usd])).toEqual([
    [10, 110, 0.5],
    [20, 220, 1],
    [20, 220, 1],
  ])
})
