import type { Stats } from 'node:fs'
import { readlink } from 'node:fs/promises'
import { isAbsolute } from 'node:path'
import { plainFolder, type TreeEntry, type TreeFolder } from '../results/tree-folder.ts'

const MAX_LINKS = 40

export type Location =
  { kind: 'found'; path: string; stats: Stats; folder?: TreeFolder } | { kind: 'missing' | 'outside' | 'loop' }

/**
 * Resolves a path below a root one step at a time. Unlike `realpath` it never looks outside the root, so the answer
 * does not depend on what the rest of the machine holds. An absolute link leads outside, unless it names `place`, which
 * stands for the root.
 */
export async function locate(root: string | TreeFolder, path: string, place?: string): Promise<Location> {
  if (isAbsolute(path)) return { kind: 'outside' }
  if (path.includes('\0')) return { kind: 'missing' }
  const top = await (typeof root === 'string' ? plainFolder(root) : root).self()
  const pending = path.split('/')
  const reached: TreeEntry[] = []
  let links = 0
  for (let name = pending.shift(); name !== undefined; name = pending.shift()) {
    if (name === '' || name === '.') continue
    if (name === '..') {
      if (reached.pop() === undefined) return { kind: 'outside' }
      continue
    }
    const entry = await (reached.at(-1) ?? top).folder?.entry(name)
    if (!entry) return { kind: 'missing' }
    if (entry.stats.isSymbolicLink()) {
      if (++links > MAX_LINKS) return { kind: 'loop' }
      const target = await readlink(entry.source)
      if (!isAbsolute(target)) pending.unshift(...target.split('/'))
      else if (place && `${target}/`.startsWith(`${place}/`)) {
        reached.length = 0
        pending.unshift(...target.slice(place.length).split('/'))
      } else return { kind: 'outside' }
    } else reached.push(entry)
  }
  const { source, stats, folder } = reached.at(-1) ?? top
  return { kind: 'found', path: source, stats, folder }
}
