import { lstatSync, type Stats } from 'node:fs'
import type { Omission, TreeLimits } from './protocol.ts'

const MAX_LISTED = 100

/** Decides what of a tree is copied, and keeps the account of what is not. */
export class TreeBudget {
  readonly #limits: TreeLimits | undefined
  readonly #omitted: Omission[] = []
  #unlisted = 0
  #entries = 0
  #sentBytes = 0
  #foundBytes = 0

  constructor(limits: TreeLimits | undefined) {
    this.#limits = limits
  }

  measure(path: string, source: string): Stats | undefined {
    try {
      const stats = lstatSync(source)
      if (stats.isFile()) this.#foundBytes += stats.size
      return stats
    } catch (error) {
      if (!this.#limits) throw error
      this.omit(path, path.includes('\uFFFD') ? 'its name is not UTF-8' : 'it cannot be read')
      return undefined
    }
  }

  /** `index` is the entry's place in its folder. */
  admit(path: string, stats: Stats, index: number): boolean {
    const size = stats.isFile() ? stats.size : 0
    const ordinary = stats.isFile() || stats.isDirectory() || stats.isSymbolicLink()
    const reason = ordinary ? this.#limitPassed(path, size, index) : 'not a file, folder or link'
    if (reason) this.omit(path, reason)
    else {
      this.#entries++
      this.#sentBytes += size
    }
    return !reason
  }

  omit(path: string, reason: string): void {
    if (this.#omitted.length < MAX_LISTED) this.#omitted.push({ path, reason })
    else this.#unlisted++
  }

  summary(): { kb: number; omitted: Omission[] } {
    const more = this.#unlisted > 0 ? [{ path: '.', reason: `${this.#unlisted} more entries were left out` }] : []
    return { kb: Math.ceil(this.#foundBytes / 1024), omitted: [...this.#omitted, ...more] }
  }

  #limitPassed(path: string, size: number, index: number): string | undefined {
    if (!this.#limits) return undefined
    const { entries, entriesPerFolder, fileBytes, totalBytes, pathBytes } = this.#limits
    if (Buffer.byteLength(path) > pathBytes) return `its path is longer than ${pathBytes} bytes`
    if (size > fileBytes) return `larger than ${fileBytes / 2 ** 20} MiB`
    if (index >= entriesPerFolder) return `past the limit of ${entriesPerFolder} entries in one folder`
    if (this.#entries >= entries) return `past the limit of ${entries} entries`
    if (this.#sentBytes + size > totalBytes) return `past the limit of ${totalBytes / 2 ** 20} MiB in all`
    return undefined
  }
}
