import { readdirSync, readFileSync, realpathSync } from 'node:fs'
import { basename, dirname, join, resolve, sep } from 'node:path'
import { codeOf, LabError } from '../../util/errors.ts'
import { memoize } from '../../util/memoize.ts'
import { decodeText } from '../../util/text.ts'

/** A task's files. It may come from anywhere and have a network, so nothing outside its folder is ever read for it. */
export class TaskFolder {
  readonly dir: string

  constructor(dir: string) {
    this.dir = realpathSync.native(dir)
  }

  /** The real path of what is at a path from the task's folder, in any letter case. */
  find(...parts: string[]): string | undefined {
    const path = resolve(this.dir, ...parts)
    if (path === this.dir) return path
    if (!this.holds(path)) throw this.#outside(path)
    const parent = this.find(dirname(path))
    const name = basename(path)
    const entries = parent ? this.#entries(parent) : []
    const entry =
      entries.find((each) => each.name === name) ??
      entries.find((each) => each.name.toLowerCase() === name.toLowerCase())
    if (!parent || !entry) return undefined
    return entry.isSymbolicLink() ? this.follow(join(parent, entry.name)) : join(parent, entry.name)
  }

  require(...parts: string[]): string {
    const found = this.find(...parts)
    if (found) return found
    throw new LabError('BAD_SCENARIO', `${resolve(this.dir, ...parts)} is missing.`)
  }

  text(...parts: string[]): string {
    return decodeText(readFileSync(this.require(...parts)))
  }

  holds(path: string): boolean {
    return `${path}${sep}`.startsWith(`${this.dir}${sep}`)
  }

  follow(link: string): string {
    const real = realpathSync.native(link)
    if (!this.holds(real)) throw this.#outside(link)
    return real
  }

  #outside(path: string): LabError {
    return new LabError('BAD_SCENARIO', `${path} leads outside its task, ${this.dir}. Copy it into the task.`)
  }

  readonly #entries = memoize((dir: string) => {
    try {
      return readdirSync(dir, { withFileTypes: true })
    } catch (error) {
      if (codeOf(error) === 'ENOTDIR') return []
      throw error
    }
  })
}
