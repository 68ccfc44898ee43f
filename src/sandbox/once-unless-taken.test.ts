import { expect, it } from 'vitest'
import { LabError } from '../util/errors.ts'
import { onceUnlessTaken } from './once-unless-taken.ts'

it('starts afresh after a cluster took the sandbox or could not give it, and keeps any other failure', async () => {
  const codes = ['SANDBOX_TAKEN', 'PULL_FAILED', 'CLUSTER_FAILED', 'BUILD_FAILED', 'NEVER']
  const get = onceUnlessTaken(() => Promise.reject(new LabError(codes.shift(), '')))
  for (const code of [...codes.slice(0, -1), 'BUILD_FAILED']) await expect(get()).rejects.toMatchObject({ code })
})
