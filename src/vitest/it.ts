import type { TestContext } from 'vitest'
import type { Attempt, Checker } from '../scenario/types.ts'
import { registerCase } from './case.ts'

export type CaseBody = (context: TestContext & { attempt: Attempt }) => ReturnType<Checker>

/**
 * A test case of a hand-written suite. It runs the tool that the enclosing `describe.each(tools)('%s')` names, and gives
 * the body the `attempt` fixture. The body is the checker: an assertion fails the case, any other error errors it.
 */
export function it(title: string, body: CaseBody): void {
  registerCase(title, (context) => async (attempt) => {
    const errors = (): unknown[] => context.task.result?.errors ?? []
    const before = errors().length
    const returned = await body(Object.assign(context, { attempt }))
    // `expect.soft` records its failure on the task and does not throw.
    const [soft] = errors().splice(before)
    if (soft) throw Object.assign(new Error(), soft)
    return returned
  })
}
