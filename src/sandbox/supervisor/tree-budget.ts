import { lstatSync, type Stats } from 'node:fs'
import type { Omission, TreeLimits } from './protocol.ts'

const MAX_LISTED = 100

type Kind = Pick<Stats, 'size' | 'isFile' | 'isDirectory' | 'isSymbolicLink'>

export function isOrdinary(stats: Kind): boolean {
  return stats.isFile() || stats.isDirectory() || stats.isSymbolicLink()
}

/** Decides what of a tree is copied, and keeps the account of what is not. */
export class TreeBudget {
  readonly #limits: TreeLimits | undefined
  readonly #omitted: Omission[] = []
  readonly #unlisted = { count: 0, cut: false }
  #entries = 0
  #sentBytes = 0
  #foundBytes = 0

  constructor(limits: TreeLimits | undefined) {
    this.#limits = limits
  }

  stat(path: string, source: string): Stats | undefined {
    try {
      return lstatSync(source)
    } catch (error) {
      if (!this.#limits) throw error
      this.omit(path, path.includes('\uFFFD') ? 'its name is not UTF-8' : 'it cannot be read', true)
      return undefined
    }
  }

  /** What lies in a folder that was left out is only measured. */
  admit(path: string, stats: Kind, folderKept: boolean): boolean {
    const size = stats.isFile() ? stats.size : 0
    this.#foundBytes += size
    if (!folderKept) return false
    const reason = isOrdinary(stats) ? this.#limitPassed(path, size) : 'not a file, folder or link'
    if (reason) this.omit(path, reason, isOrdinary(stats))
    else {
      this.#entries++
      this.#sentBytes += size
    }
    return !reason
  }

  omit(path: string, reason: string, cut: boolean): void {
    if (this.#omitted.length < MAX_LISTED) this.#omitted.push({ path, reason, cut })
    else {
      this.#unlisted.count++
      this.#unlisted.cut ||= cut
    }
  }

  summary(): { bytes: number; omitted: Omission[] } {
    const { count, cut } = this.#unlisted
    const more = count > 0 ? [{ path: '.', reason: `${count} more entries were left out`, cut }] : []
    return { bytes: this.#foundBytes, omitted: [...this.#omitted, ...more] }
  }

  #limitPassed(path: string, size: number): string | undefined {
    if (!this.#limits) return undefined
    const { entries, fileBytes, totalBytes, pathBytes } = this.#limits
    if (Buffer.byteLength(path) > pathBytes) return `its path is longer than ${pathBytes} bytes`
    if (size > fileBytes) return `larger than ${fileBytes / 2 ** 20} MiB`
    if (this.#entries >= entries) return `past the limit of ${entries} entries`
    if (this.#sentBytes + size > totalBytes) return `past the limit of ${totalBytes / 2 ** 20} MiB in all`
    return undefined
  }
}
