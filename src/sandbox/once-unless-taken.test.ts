import { expect, it } from 'vitest'
import { LabError } from '../util/errors.ts'
import { onceUnlessTaken } from './once-unless-taken.ts'

it('starts afresh after a cluster took the sandbox, and keeps any other failure', async () => {
  const codes = ['SANDBOX_TAKEN', 'BUILD_FAILED', 'NEVER']
  const get = onceUnlessTaken(() => Promise.reject(new LabError(codes.shift(), '')))
  const code = () => get().catch((error) => error.code)
  expect([await code(), await code(), await code()]).toEqual(['SANDBOX_TAKEN', 'BUILD_FAILED', 'BUILD_FAILED'])
})
