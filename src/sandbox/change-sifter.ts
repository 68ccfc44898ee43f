import type { Stats } from 'node:fs'
import { lstat, readdir, readlink, rm, rmdir } from 'node:fs/promises'
import { join, posix } from 'node:path'
import { hashFile } from './hash-file.ts'

/** Sets what a supervisor sent as touched against the starting tree. It follows no link of either. */
export class ChangeSifter {
  readonly removed: string[] = []
  /** Files that are as they were but for their time. A build tool goes by that. */
  readonly times: [path: string, mtimeMs: number][] = []
  /** The size of the starting tree's files that were touched or removed. */
  formerBytes = 0
  readonly #startDir: string
  readonly #hostDir: string
  /** For each folder that was entered, the starting tree's names that have not been seen in it. */
  readonly #missing = new Map<string, Set<string>>()

  constructor(startDir: string, hostDir: string) {
    this.#startDir = startDir
    this.#hostDir = hostDir
  }

  async noteNames(folder: string, names: readonly string[]): Promise<void> {
    if (!this.#missing.has(folder)) {
      const parent = posix.dirname(folder).replace(/^\.$/, '')
      const dir = join(this.#startDir, folder)
      if (folder !== '' && !(this.#missing.has(parent) && (await statOf(dir))?.isDirectory())) return
      this.#missing.set(folder, new Set(await readdir(dir)))
    }
    for (const name of names) this.#missing.get(folder)?.delete(name)
  }

  /** Takes out of the host folder what is as it was. Tells whether anything is left below `folder`. */
  async sift(folder = ''): Promise<boolean> {
    for (const name of this.#missing.get(folder) ?? []) await this.#remove(posix.join(folder, name))
    let anyLeft = false
    for (const name of await readdir(join(this.#hostDir, folder))) {
      if (await this.#differs(posix.join(folder, name))) anyLeft = true
    }
    return anyLeft
  }

  async #differs(path: string): Promise<boolean> {
    const [before, after] = [join(this.#startDir, path), join(this.#hostDir, path)]
    const [was, is] = await Promise.all([statOf(before), lstat(after)])
    if (!was) return true
    if (was.isDirectory() !== is.isDirectory() || was.isFile() !== is.isFile()) {
      await this.#remove(path)
      return true
    }
    // A copy is always open to its owner.
    const sameMode = (was.mode & 0o177) === (is.mode & 0o177)
    if (is.isDirectory()) {
      if ((await this.sift(path)) || (was.mode & 0o77) !== (is.mode & 0o77)) return true
      await rmdir(after)
      return false
    }
    if (is.isFile()) this.formerBytes += was.size
    const read = is.isFile() ? hashFile : readlink
    if (was.size !== is.size || !sameMode || (await read(before)) !== (await read(after))) return true
    if (is.isFile() && Math.abs(is.mtimeMs - was.mtimeMs) >= 1) this.times.push([path, is.mtimeMs])
    await rm(after)
    return false
  }

  async #remove(path: string): Promise<void> {
    this.removed.push(path)
    this.formerBytes += await bytesIn(join(this.#startDir, path))
  }
}

function statOf(path: string): Promise<Stats | undefined> {
  return lstat(path).catch(() => undefined)
}

async function bytesIn(path: string): Promise<number> {
  const stats = await lstat(path)
  let bytes = stats.isFile() ? stats.size : 0
  if (stats.isDirectory()) for (const name of await readdir(path)) bytes += await bytesIn(join(path, name))
  return bytes
}
