import { onTestFinished } from 'vitest'
import { startFakeUpstream } from '../../../src/testing/fake-upstream.ts'
import { tempProject } from '../../../src/testing/temp-project.ts'

/** A project without a Vitest config, which every command must also work in, and starts sooner in. */
export const bareProject = (files = {}) => tempProject({ 'vitest.config.ts': null, ...files })

export async function upstream(answer) {
  const started = await startFakeUpstream(answer)
  onTestFinished(() => started.close())
  return started
}

export const PATIENT = { timeout: 100_000, interval: 100 }
