import { readFileSync } from 'node:fs'
import { join } from 'node:path'
import { expect, it, onTestFinished } from 'vitest'
import { bareScenario } from '../scenario/bare-scenario.ts'
import { tempTree } from '../scenario/testing/temp-tree.ts'
import { loadSettings } from '../settings/settings.ts'
import { manifestSchema } from '../tool/manifest.ts'
import { CaseRun } from './case-run.ts'
import { Sweep } from './sweep.ts'

it("lets a format act between the agent's turns, and grade in its sandbox and in a fresh one", async () => {
  const cwd = await tempTree()
  const sweep = new Sweep(loadSettings({ cwd, env: { LAB_RUNTIME: 'local', LAB_CONTEXT_WINDOW: '9000' } }))
  onTestFinished(() => sweep.close())
  const adapter = 'echo "$LAB_PROMPT_INDEX $LAB_CONTEXT_WINDOW $(cat "$LAB_SCENARIO/prompt.txt")" >> log'
  const tool = { name: 'echo', manifest: manifestSchema.parse({}), dirs: [], files: { 'adapter.sh': adapter } }
  const print = async (sandbox, script) =>
    String((await sandbox.exec({ argv: [sandbox.bash, '-c', script] })).stdout.bytes)
  const scenario = {
    ...bareScenario('two-tries', cwd, ['first']),
    async *turns({ sandbox }) {
      yield { prompt: 'first', index: 1 }
      yield { prompt: `again after ${await print(sandbox, 'cut -c1 log')}`, index: 2 }
    },
  }
  const grader = async (_, { live, startSandbox }) => {
    const log = await live('verifier', [], ({ sandbox }) => print(sandbox, 'cat log'))
    return `${log}fresh: ${await print(await startSandbox(), 'ls')}`
  }
  const run = new CaseRun(sweep, { id: scenario.id, scenario, tool, trial: 1, attemptsMax: 1 })
  const { result, attemptDir } = await run.next(grader, new AbortController().signal)
  expect(result).toMatchObject({ status: 'passed', check: '1 9000 first\n2 9000 again after 1\nfresh: ' })
  expect(readFileSync(join(attemptDir, 'trace/live.jsonl'), 'utf8')).toContain('again after 1')
})
