import { execFile } from 'node:child_process'
import { mkdtemp, rm, writeFile } from 'node:fs/promises'
import { tmpdir } from 'node:os'
import { join } from 'node:path'
import { promisify } from 'node:util'
import { writeResult } from '../src/results/store.ts'
import { CaseRun } from '../src/run/case-run.ts'
import { Sweep } from '../src/run/sweep.ts'
import { baseRecipe } from '../src/sandbox/container/recipe.ts'
import { bareScenario } from '../src/scenario/bare-scenario.ts'
import type { Grader } from '../src/scenario/scenario.ts'
import { loadSettings } from '../src/settings/settings.ts'
import { findTool } from '../src/tool/discover.ts'
import { findTools } from '../src/vitest/discovery.ts'
import { elapsedMs, type Figure, median } from './figure.ts'

const WARM_UPS = 2
const ROUNDS = 15

export async function run(): Promise<Figure[]> {
  const cwd = await mkdtemp(join(tmpdir(), 'lab-bench-'))
  const { LAB_BUILD_NETWORK, LAB_CACHE, XDG_CACHE_HOME } = process.env
  const settings = loadSettings({ cwd, env: { LAB_BUILD_NETWORK, LAB_CACHE, XDG_CACHE_HOME, LAB_RUNTIME: 'docker' } })
  const sweep = new Sweep(settings, console.error)
  try {
    const tool = findTool(await findTools(settings), 'none')
    const scenario = {
      ...bareScenario('idle', cwd, ['Do nothing.']),
      populate: (dir: string) => writeFile(join(dir, 'given.txt'), 'unchanged'),
    }
    const grader: Grader = ({ work }) => work.text('given.txt')
    const wholeCase = async (): Promise<void> => {
      const caseRun = new CaseRun(sweep, { id: scenario.id, scenario, tool, trial: 1, attemptsMax: 1 })
      const { result } = await caseRun.next(grader, new AbortController().signal)
      await writeResult(settings.data, result)
      if (result.check !== 'unchanged') throw new Error(`The case ${result.status}: ${result.check}`)
    }
    const { tag } = await baseRecipe()
    const floor = (): unknown => promisify(execFile)('docker', ['run', '--rm', tag, 'true'])

    const rounds: { ours: number; theirs: number }[] = []
    for (let round = 0; round < WARM_UPS + ROUNDS; round++) {
      rounds.push({ ours: await elapsedMs(wholeCase), theirs: await elapsedMs(floor) })
    }
    const medianOf = (side: 'ours' | 'theirs'): number => median(rounds.slice(WARM_UPS).map((round) => round[side]))
    const [ours, theirs] = [medianOf('ours'), medianOf('theirs')]
    const detail = `${ours.toFixed(0)} ms against ${theirs.toFixed(0)} ms, medians of ${ROUNDS} interleaved rounds`
    return [{ name: 'A whole case against `docker run --rm IMAGE true`', ratio: ours / theirs, target: 2, detail }]
  } finally {
    await sweep.close()
    await rm(cwd, { recursive: true, force: true })
  }
}
