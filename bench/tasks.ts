import { execFile } from 'node:child_process'
import { join } from 'node:path'
import { promisify } from 'node:util'
import { packageRoot } from '../src/util/package-root.ts'
import { elapsedMs, type Figure, median } from './figure.ts'
import { benchProject, LAB_CONFIG } from './project.ts'

const SIZES = [30, 3000] as const
const REPEATS = 3
const CLI = ['--import', import.meta.resolve('tsx'), join(packageRoot, 'src/cli/main.ts')]

const idsOf = (size: number): string[] => Array.from({ length: size }, (_, index) => `task-${10_000 + index}`)

/** Each format's files for one set. */
const FORMATS: Record<string, (ids: string[]) => [string, string][]> = {
  'tomo-labs': (ids) =>
    ids.flatMap((id): [string, string][] => [
      [`tasks/${id}/prompt.txt`, 'Do nothing.'],
      [`tasks/${id}/check.sh`, 'true'],
    ]),
  harbor: (ids) =>
    ids.flatMap((id): [string, string][] => [
      [
        `${id}/task.toml`,
        '[metadata]\ndifficulty = "easy"\n[agent]\ntimeout_sec = 900.0\n[environment]\nmemory = "2G"\n',
      ],
      [`${id}/instruction.md`, 'Do nothing.'],
      [`${id}/environment/Dockerfile`, 'FROM scratch'],
      [`${id}/solution/solve.sh`, 'true'],
      [`${id}/tests/test.sh`, 'true'],
    ]),
  polyglot: (ids) =>
    ids.flatMap((id): [string, string][] => [
      [`go/exercises/practice/${id}/.meta/config.json`, '{"files":{"solution":["a.go"],"test":["a_test.go"]}}'],
      [`go/exercises/practice/${id}/.docs/instructions.md`, 'Do nothing.'],
      [`go/exercises/practice/${id}/a_test.go`, 'package a'],
    ]),
  'swe-bench': (ids) => {
    // About 14 kB, as the rows of Lite have.
    const row = {
      repo: 'lab/a',
      base_commit: 'a'.repeat(40),
      problem_statement: 'It is broken. '.repeat(150),
      patch: '+a line of the fix\n'.repeat(60),
      FAIL_TO_PASS: '["new"]',
      PASS_TO_PASS: JSON.stringify(idsOf(100).map((id) => `tests/test_some_module.py::SomeTestClass::test_${id}`)),
      log_parser: 'parse_log_pytest',
      eval_script: ': a line of the script\n'.repeat(200),
    }
    return [['rows.jsonl', ids.map((instance_id) => JSON.stringify({ instance_id, ...row })).join('\n')]]
  },
}

/** Starting is timed in the local runtime, where a task with an image is skipped, so no container's time hides the set's. */
export async function run(): Promise<Figure[]> {
  const figures: Figure[] = []
  for (const [format, filesOf] of Object.entries(FORMATS)) {
    const files = SIZES.flatMap((size) => filesOf(idsOf(size)).map(([path, text]) => [`set-${size}/${path}`, text]))
    await using project = await benchProject({ 'vitest.config.ts': LAB_CONFIG, ...Object.fromEntries(files) })
    const works: Record<string, (tasks: string) => Promise<unknown>> = {
      listing: (tasks) =>
        promisify(execFile)(process.execPath, [...CLI, 'scenarios', '--tasks', tasks], {
          cwd: project.dir,
          maxBuffer: 2 ** 28,
        }),
      'starting one with -t of': (LAB_TASKS) =>
        project.vitest(['-t', 'task-10007.*none'], { LAB_TASKS, LAB_TOOLS: 'none,reference' }).catch(unlessSkipped),
    }
    for (const [what, work] of Object.entries(works)) {
      const times = SIZES.map((): number[] => [])
      await work(`set-${SIZES[0]}`)
      for (let round = 0; round < REPEATS; round++) {
        for (const [at, size] of SIZES.entries()) times[at]?.push(await elapsedMs(() => work(`set-${size}`)))
      }
      const [small = 0, large = 0] = times.map(median)
      figures.push({
        name: `${what} 3,000 ${format} tasks against 30`,
        ratio: large / small,
        target: 3,
        detail: `${Math.round(large)} ms against ${Math.round(small)} ms`,
      })
    }
  }
  return figures
}

function unlessSkipped(error: unknown): void {
  if (!String(Object(error).stderr).includes('Every selected case was skipped')) throw error
}
