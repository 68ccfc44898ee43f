import { isDeepStrictEqual } from 'node:util'
import { isAssertion } from '../../scenario/check-failure.ts'
import type { Grader, Scenario } from '../../scenario/scenario.ts'
import type { Attempt, CheckReturn, RunResult } from '../../scenario/types.ts'
import { codeOf, LabError } from '../../util/errors.ts'
import { CheckerThread, type ThreadOptions } from './thread.ts'

/** Keeps scenarios' own checkers off the thread that relays and times the other cases' model calls. */
export class CheckingApart {
  readonly #options: ThreadOptions
  #thread: CheckerThread

  constructor(options: ThreadOptions) {
    this.#options = options
    this.#thread = new CheckerThread(options)
  }

  /**
   * The other thread is not Vitest's, so a checker that needs a snapshot or a mock throws there.
   * Only a pass, a failure or the harness's own error is taken from it. After anything else, `here` decides.
   */
  graderOf({ checkSource }: Scenario, here: Grader): Grader {
    return async (attempt, context) => {
      const source = checkSource?.()
      if (!source) return here(attempt, context)
      const afresh = repeatable(attempt)
      while (this.#thread.state !== 'broken') {
        if (this.#thread.state === 'stopped') this.#thread = new CheckerThread(this.#options)
        try {
          return (await this.#thread.check(source, afresh(), context)) as CheckReturn
        } catch (error) {
          if (codeOf(error) === 'CHECK_DISTURBED') continue
          if (isAssertion(error) || error instanceof LabError) throw error
          break
        }
      }
      return here(afresh(), context)
    }
  }

  close(): void {
    this.#thread.close()
  }
}

/** A live command changes what the next one finds, so a check that starts again is given the earlier results. */
function repeatable(attempt: Attempt): () => Attempt {
  const ran: { asked: unknown; result: Promise<RunResult> }[] = []
  return () => {
    const earlier = [...ran]
    return {
      ...attempt,
      run(command, options) {
        const asked = structuredClone([command, options])
        const at = earlier.findIndex((each) => isDeepStrictEqual(each.asked, asked))
        const [known] = at < 0 ? [] : earlier.splice(at, 1)
        if (known) return known.result
        const result = attempt.run(command, options)
        ran.push({ asked, result })
        return result
      },
    }
  }
}
