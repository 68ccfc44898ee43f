import { readFileSync } from 'node:fs'
import { join } from 'node:path'
import { globSync } from 'tinyglobby'
import type { Sandbox } from '../../sandbox/types.ts'
import { quoted } from '../../scenario/tasks/shell.ts'
import { LabError } from '../../util/errors.ts'
import { decodeText } from '../../util/text.ts'
import type { Exercise } from './exercise.ts'
import type { Language } from './languages.ts'

export const TEST_SECONDS = 180
/** These hold solutions, or what the prompt already says. */
export const HIDDEN: readonly string[] = ['.meta', '.approaches', '.articles', '.docs', '.git']

export interface TestRun {
  passed: boolean
  /** One line, for the verdict. */
  summary: string
  output: string
  timedOut: boolean
  seconds: number
}

/** Every file of the exercise that is not the agent's to write, with all tests switched on. */
function givenFiles({ dir, solution, tests }: Exercise, { enable }: Language): Record<string, string | Buffer> {
  const names = globSync('**', { cwd: dir, dot: true, followSymbolicLinks: false, ignore: HIDDEN })
  return Object.fromEntries(
    names
      .filter((name) => !solution.includes(name))
      .map((name) => {
        const bytes = readFileSync(join(dir, name))
        return [name, enable && tests.includes(name) ? enable(decodeText(bytes)) : bytes]
      }),
  )
}

/** Runs the exercise's own tests on the work tree of a fresh sandbox, whatever the agent did to them. */
async function runTests(sandbox: Sandbox, exercise: Exercise, language: Language): Promise<TestRun> {
  const shell = (script: string, timeoutSeconds?: number): ReturnType<Sandbox['exec']> =>
    sandbox.exec({ argv: [sandbox.bash, '-c', `exec 2>&1\n${script}`], timeoutSeconds })
  const matching = (paths: string[]): string => `\\( ${paths.map((path) => `-path ${quoted(path)}`).join(' -o ')} \\)`
  const own = matching(['./node_modules', ...exercise.solution.map((name) => `./${name}`)])
  const [program] = language.command.split(' ')
  const readied = await shell(
    `type ${program} && find . ${own} -prune -o ${matching(language.tests)} -prune -exec rm -rf {} +`,
  )
  if (readied.exitCode !== 0) throw new LabError('TASK_BROKEN', `The tests cannot start: ${readied.stdout.bytes}`)
  await sandbox.writeFiles('work', givenFiles(exercise, language))

  const { exitCode, stdout, stopped, outOfMemory, wallMs } = await shell(language.command, TEST_SECONDS)
  const passed = exitCode === 0 && !stopped
  const ending = stopped ? `did not end within ${TEST_SECONDS} s` : outOfMemory ? 'ran out of memory' : 'fail'
  const summary = `The tests ${passed ? 'pass' : ending}`
  return { passed, summary, output: decodeText(stdout.bytes), timedOut: Boolean(stopped), seconds: wallMs / 1000 }
}

/**
 * The limit is by the clock and includes compiling. So running out of time counts against the agent only if the exercise's
 * own example, tried just afterwards, needs less than half of it.
 */
export async function testWork(
  start: () => Promise<Sandbox>,
  exercise: Exercise,
  language: Language,
): Promise<TestRun> {
  const inFresh = async (files?: Exercise['example']): Promise<TestRun> => {
    await using sandbox = await start()
    if (files) await sandbox.writeFiles('work', Object.fromEntries(files))
    return await runTests(sandbox, exercise, language)
  }
  const run = await inFresh()
  if (!run.timedOut || exercise.example.size === 0) return run
  const { seconds } = await inFresh(exercise.example)
  if (seconds < TEST_SECONDS / 2) return run
  throw new LabError(
    'TASK_BROKEN',
    `${run.summary}, but the exercise's own example took ${Math.round(seconds)} s here. Lower LAB_CONCURRENCY, or use a faster machine.`,
  )
}
