import type { Work } from '../../results/tree-store.ts'
import { LabError } from '../../util/errors.ts'

const isWithin = (path: string, folder: string): boolean =>
  folder === '' || folder === '.' || `${path}/`.startsWith(`${folder}/`)

/** Keeps a verdict from resting on a part of the work that a limit cut. */
export class Cuts {
  /** Set once the checker has needed such a part, even if it caught the error. */
  fault?: LabError
  readonly #cut: Work['cut']

  constructor(cut: Work['cut']) {
    this.#cut = cut
  }

  /** Throws if the path, or with `below` anything in it, may have been cut. */
  readonly require = (path: string, below: boolean): void => {
    const cut = this.#cut.find((each) => isWithin(path, each.path) || (below && isWithin(each.path, path)))
    if (!cut) return
    this.fault ??= new LabError(
      'WORK_CUT',
      `The checker needs work/${cut.path}, which was not kept (${cut.reason}), so it cannot see all the agent's work. Check with live: true, or ask for less in the work tree.`,
    )
    throw this.fault
  }
}
