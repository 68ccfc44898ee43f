import { LabError } from '../util/errors.ts'
import type { RuntimeOptions } from './types.ts'

/** Call it before a build, pull, push or install of `what`. */
export function requireBuilding({ buildsNothing }: Pick<RuntimeOptions, 'buildsNothing'>, what: string): void {
  if (buildsNothing) throw new LabError('NOT_BUILT', what)
}
