import type { RunnerTestCase } from 'vitest'

/** What the page is told of a case. */
export type Shown = Pick<RunnerTestCase, 'mode' | 'result' | 'meta' | 'annotations'>

/** The page says that a test has passed whenever it has no error, so whatever else is true of it has to be told as one. */
function notice(state: 'skip' | 'queued' | 'run', name: string, message: string): Shown {
  const mode = state === 'skip' ? 'skip' : 'run'
  return { mode, result: { state, errors: [{ name, message }] }, meta: {}, annotations: [] }
}

export const notRun = (why: string): Shown => notice('skip', 'Not run', why)

export const IDLE: Shown = notRun('Press its play button to run it.')
export const LEFT_OUT: Shown = notRun('The filter that Vitest was started with leaves it out.')
export const WAITING: Shown = notice('queued', 'Waiting', 'It starts after the builds and the cases before it.')
export const RUNNING: Shown = notice('run', 'Running', 'It has no verdict yet.')

/** Undefined unless the case has come to an end of its own. */
export function verdictOf({ result, meta, annotations }: RunnerTestCase): Shown | undefined {
  if (result?.state === 'skip' && 'note' in result && result.note) {
    return { ...notice('skip', 'Skipped', String(result.note)), meta }
  }
  if (result?.state !== 'pass' && result?.state !== 'fail') return undefined
  // The deciding attempt has the explanation, and goes first.
  const errors = result.errors
    ?.map((error, index, all) => (all.length > 1 ? { ...error, name: `Attempt ${index + 1}, ${error.name}` } : error))
    .toReversed()
  // A pass on a later attempt keeps the errors of the earlier ones, which the page would show as its verdict.
  const passed = result.state === 'pass' &&
    errors?.length && { name: 'Passed', message: 'These attempts failed first.' }
  return { mode: 'run', result: { ...result, errors: passed ? [passed, ...errors] : errors }, meta, annotations }
}
