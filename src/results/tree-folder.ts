import type { Stats } from 'node:fs'
import { lstat, readdir, stat } from 'node:fs/promises'
import { join } from 'node:path'
import { codeOf } from '../util/errors.ts'

const MISSING_CODES = ['ENOENT', 'ENOTDIR', 'ENAMETOOLONG']

export interface TreeEntry {
  /** From the tree's root. */
  path: string
  /** Where it is on this machine. */
  source: string
  stats: Stats
  folder?: TreeFolder
}

export interface TreeLayers {
  top: string
  /** Shows through wherever `top` has nothing, but for the paths in `removed` and all below them. */
  base?: string
  removed?: ReadonlySet<string>
  /** Called before an answer that rests on `top` having no entry at a path, or, with `below`, no others in a folder. */
  onAbsence?(path: string, below: boolean): void
}

/** A folder of a tree that may be stored as changes over another. It is entered a name at a time, so no link is followed. */
export class TreeFolder {
  readonly path: string
  readonly #layers: TreeLayers
  /** The layers in which this is a real folder. */
  readonly #dirs: { top?: string; base?: string }

  constructor(layers: TreeLayers, path = '', dirs: { top?: string; base?: string } = layers) {
    this.path = path
    this.#layers = layers
    this.#dirs = dirs
  }

  async self(): Promise<TreeEntry> {
    const source = this.#dirs.top ?? this.#dirs.base ?? ''
    return { path: this.path, source, stats: await stat(source), folder: this }
  }

  async entry(name: string): Promise<TreeEntry | undefined> {
    const path = this.#pathOf(name)
    const top = await look(this.#dirs.top, name)
    if (!top) this.#layers.onAbsence?.(path, false)
    const covered = this.#layers.removed?.has(path) || (top && !top.stats.isDirectory())
    const base = covered ? undefined : await look(this.#dirs.base, name)
    const found = top ?? base
    if (!found?.stats.isDirectory()) return found && { path, ...found }
    const dirs = { top: top?.source, base: base?.stats.isDirectory() ? base.source : undefined }
    return { path, ...found, folder: new TreeFolder(this.#layers, path, dirs) }
  }

  /** Sorted. */
  async names(): Promise<string[]> {
    this.#layers.onAbsence?.(this.path, true)
    const { top, base } = this.#dirs
    const kept = base ? (await readdir(base)).filter((name) => !this.#layers.removed?.has(this.#pathOf(name))) : []
    return [...new Set([...(top ? await readdir(top) : []), ...kept])].sort()
  }

  /** All below it, each folder before its contents. */
  async *walk(): AsyncGenerator<TreeEntry> {
    const names = await this.names()
    for (let at = 0; at < names.length; at += 64) {
      for (const entry of await Promise.all(names.slice(at, at + 64).map((name) => this.entry(name)))) {
        if (entry) yield entry
        if (entry?.folder) yield* entry.folder.walk()
      }
    }
  }

  #pathOf(name: string): string {
    return this.path ? `${this.path}/${name}` : name
  }
}

export function plainFolder(dir: string): TreeFolder {
  return new TreeFolder({ top: dir })
}

async function look(dir: string | undefined, name: string): Promise<{ source: string; stats: Stats } | undefined> {
  if (dir === undefined) return undefined
  const source = join(dir, name)
  try {
    return { source, stats: await lstat(source) }
  } catch (error) {
    if (!MISSING_CODES.includes(codeOf(error) ?? '')) throw error
    // A layer that is gone throws, so that it is not mistaken for a missing file.
    await lstat(dir)
    return undefined
  }
}
