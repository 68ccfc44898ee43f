import { LabError } from '../util/errors.ts'
import type { Sidecars } from './types.ts'

/** What a task without services has. */
export const NO_SIDECARS: Sidecars = {
  routes: [],
  failure: async () => undefined,
  exec: (name) => Promise.reject(new LabError('BAD_SCENARIO', `The environment has no service named "${name}".`)),
  stop: async () => {},
  [Symbol.asyncDispose]: async () => {},
}
