import { chmod, lchown, lstat, lutimes, mkdir, open, rm, symlink, writeFile } from 'node:fs/promises'
import { join } from 'node:path'
import type { Account } from './account.ts'

const LATEST_MS = Date.UTC(2200, 0)

/** Makes entries below a root, in place of whatever is there, and never through a link. */
export class TreeWriter {
  readonly #root: string
  readonly #owner: Account | undefined
  /** Paths that were seen to be real folders. */
  readonly #folders = new Set<string>()

  constructor(root: string, owner?: Account) {
    this.#root = root
    this.#owner = owner
  }

  /** Without a mode, a folder that is there keeps its own. */
  async folder(path: string, mode?: number): Promise<void> {
    if (this.#folders.has(path) && mode === undefined) return
    if (path !== '') await this.folder(parentOf(path))
    const target = join(this.#root, path)
    const found = await lstat(target).catch(() => undefined)
    if (!found?.isDirectory()) {
      if (found) await rm(target)
      await mkdir(target, { recursive: true, mode: 0o755 })
      await this.#own(target)
    }
    if (mode !== undefined) await chmod(target, (mode & 0o777) | 0o700)
    this.#folders.add(path)
  }

  async link(path: string, destination: string): Promise<void> {
    await this.#create(path, (target) => symlink(destination, target))
    await this.#own(join(this.#root, path))
  }

  async file(entry: { path: string; mode: number; mtimeMs: number }, bytes: AsyncIterable<Buffer>): Promise<void> {
    const handle = await this.#create(entry.path, (target) => open(target, 'wx', 0o600))
    try {
      await writeFile(handle, bytes)
      const modified = secondsOf(entry.mtimeMs)
      await Promise.all([
        handle.utimes(modified, modified),
        handle.chmod((entry.mode & 0o777) | 0o600),
        this.#owner && handle.chown(this.#owner.uid, this.#owner.gid),
      ])
    } finally {
      await handle.close()
    }
  }

  async remove(path: string): Promise<void> {
    if (!(await this.#isBelowFolders(path))) return
    this.#folders.clear()
    await rm(join(this.#root, path), { recursive: true, force: true })
  }

  /** A file that is gone, or that came with the image and is another user's, stays as it is. */
  async setTime(path: string, mtimeMs: number): Promise<void> {
    const modified = secondsOf(mtimeMs)
    if (await this.#isBelowFolders(path)) await lutimes(join(this.#root, path), modified, modified).catch(() => {})
  }

  async #isBelowFolders(path: string): Promise<boolean> {
    for (let parent = parentOf(path); parent !== ''; parent = parentOf(parent)) {
      if (!(await lstat(join(this.#root, parent)).catch(() => undefined))?.isDirectory()) return false
    }
    return true
  }

  async #create<T>(path: string, make: (target: string) => Promise<T>): Promise<T> {
    await this.folder(parentOf(path))
    const target = join(this.#root, path)
    try {
      return await make(target)
    } catch (error) {
      if ((error as NodeJS.ErrnoException).code !== 'EEXIST') throw error
      // On a disk that ignores case, this may remove a folder that is remembered under another spelling.
      this.#folders.clear()
      await rm(target, { recursive: true })
      return make(target)
    }
  }

  async #own(target: string): Promise<void> {
    if (this.#owner) await lchown(target, this.#owner.uid, this.#owner.gid)
  }
}

function secondsOf(mtimeMs: number): number {
  return Math.min(Math.max(mtimeMs, 0), LATEST_MS) / 1000
}

function parentOf(path: string): string {
  return path.slice(0, Math.max(0, path.lastIndexOf('/')))
}
