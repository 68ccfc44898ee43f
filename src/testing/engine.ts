import { homedir } from 'node:os'
import { join } from 'node:path'
import { beforeEach, describe, it } from 'vitest'
import { findEngine } from '../sandbox/container/engine.ts'
import type { RuntimeOptions } from '../sandbox/types.ts'

const { engine, problem } = await findEngine()

/** The engine that answers, for a test that has to look at its containers or images. */
export { engine }

/** Options for `openRuntime` that share images and installs with every other test. */
export const runtimeOptions: RuntimeOptions = {
  cacheDir: process.env.LAB_CACHE || join(process.env.XDG_CACHE_HOME || join(homedir(), '.cache'), 'agent-lab'),
  buildNetwork: process.env.LAB_BUILD_NETWORK || undefined,
}

/** `describe`, for tests that need containers. With no engine the suite is skipped with the reason, or fails in CI. */
export function describeWithEngine(name: string, tests: () => void | Promise<void>): void {
  describe(name, () => {
    if (engine) return tests()
    const reason = `no container engine answers (${problem})`
    beforeEach(({ skip }) => skip(!process.env.CI, reason))
    it('needs a container engine', () => {
      throw new Error(`CI must run the container tests, but ${reason}.`)
    })
    return undefined
  })
}
