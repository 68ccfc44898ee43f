import type { RunnerTask, RunnerTestCase, RunnerTestFile, RunnerTestSuite } from 'vitest'
import { testsOf } from '../tasks.ts'
import { IDLE, LEFT_OUT, notRun, RUNNING, type Shown, verdictOf, WAITING } from './notices.ts'

/** A suite shows the first of these that one of its cases has. */
const PRECEDENCE = ['run', 'queued', 'fail', 'pass'] as const

/**
 * Where each case stands since the UI was opened. The whole matrix is one file, of which Vitest remembers only the last
 * run. Vitest's own state is left as it is, so the terminal still tells of that run alone.
 */
export class Board {
  /** As it was last collected. */
  file?: RunnerTestFile
  readonly #verdicts = new Map<string, Shown>()
  readonly #waiting = new Set<string>()
  /** Handed to Vitest, which has yet to collect them. */
  #starting = new Set<string>()
  #running = new Set<string>()

  get tests(): RunnerTestCase[] {
    return testsOf(this.file)
  }

  get isBusy(): boolean {
    return this.#waiting.size + this.#starting.size + this.#running.size > 0
  }

  /** It is on its way to a verdict. */
  isDue(test: RunnerTestCase): boolean {
    return [WAITING, RUNNING].includes(this.#ofTest(test))
  }

  queue(ids: readonly string[]): void {
    for (const id of ids) this.#waiting.add(id)
  }

  /** The cases of the next run. */
  take(): string[] {
    this.#starting = new Set(this.#waiting)
    this.#waiting.clear()
    return [...this.#starting]
  }

  /** `willRun` is false when the cases were only listed. */
  collected(file: RunnerTestFile, willRun: boolean): void {
    this.file = file
    this.#running = new Set(this.tests.flatMap(({ id, mode }) => (willRun && mode === 'run' ? id : [])))
    for (const id of this.#starting) if (!this.#running.has(id)) this.#verdicts.set(id, LEFT_OUT)
    this.#starting.clear()
  }

  /** An interruption also drops what was waiting. */
  ended(interrupted: boolean): void {
    const refusal = this.problem && notRun(this.problem)
    for (const test of this.tests.filter(({ id }) => this.#running.has(id))) {
      const verdict = verdictOf(test) ?? refusal
      if (verdict) this.#verdicts.set(test.id, verdict)
    }
    this.#running.clear()
    this.#starting.clear()
    if (interrupted) this.#waiting.clear()
  }

  /** Why the cases could not be listed or started. */
  get problem(): string | undefined {
    return this.file?.result?.errors?.[0]?.message
  }

  shown(task: RunnerTask): Omit<Shown, 'annotations'> {
    if (task.type === 'test') return this.#ofTest(task)
    const states = new Set(testsOf(task).map((test) => this.#ofTest(test).result?.state))
    const state = task.result?.errors?.length ? 'fail' : (PRECEDENCE.find((each) => states.has(each)) ?? 'skip')
    return { mode: state === 'skip' ? 'skip' : 'run', result: { ...task.result, state }, meta: {} }
  }

  /** A copy of a file with all its tasks as they are shown. */
  view(file: RunnerTestFile): RunnerTestFile {
    const top = { ...file, ...this.shown(file) }
    const copy = (task: RunnerTask, suite?: RunnerTestSuite): RunnerTask => {
      const own = { ...task, ...this.shown(task), file: top, suite }
      return own.type === 'test' ? own : Object.assign(own, { tasks: own.tasks.map((each) => copy(each, own)) })
    }
    return Object.assign(top, { file: top, tasks: file.tasks.map((task) => copy(task)) })
  }

  #ofTest(test: RunnerTestCase): Shown {
    const { id, result } = test
    if (this.#waiting.has(id) || this.#starting.has(id)) return WAITING
    if (this.#running.has(id)) return verdictOf(test) ?? (result?.state === 'run' ? RUNNING : WAITING)
    return this.#verdicts.get(id) ?? IDLE
  }
}
