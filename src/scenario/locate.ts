import type { Stats } from 'node:fs'
import { lstat, readlink, stat } from 'node:fs/promises'
import { isAbsolute, join } from 'node:path'
import { codeOf } from '../util/errors.ts'

const MAX_LINKS = 40
const MISSING_CODES = ['ENOENT', 'ENOTDIR', 'ENAMETOOLONG']

export type Location = { kind: 'found'; path: string; stats: Stats } | { kind: 'missing' | 'outside' | 'loop' }

/**
 * Resolves a path below a root one step at a time. Unlike `realpath` it never looks outside the root, so the answer
 * does not depend on what the rest of the machine holds.
 */
export async function locate(root: string, path: string): Promise<Location> {
  if (isAbsolute(path)) return { kind: 'outside' }
  if (path.includes('\0')) return { kind: 'missing' }
  // A root that is gone throws, so that it is not mistaken for a missing file.
  await stat(root)
  const pending = path.split('/')
  const reached: string[] = []
  let links = 0
  for (let name = pending.shift(); name !== undefined; name = pending.shift()) {
    if (name === '' || name === '.') continue
    if (name === '..') {
      if (reached.pop() === undefined) return { kind: 'outside' }
      continue
    }
    const next = join(root, ...reached, name)
    const stats = await lstat(next).catch((error: unknown) => {
      if (!MISSING_CODES.includes(codeOf(error) ?? '')) throw error
    })
    if (!stats) return { kind: 'missing' }
    if (stats.isSymbolicLink()) {
      if (++links > MAX_LINKS) return { kind: 'loop' }
      const target = await readlink(next)
      if (isAbsolute(target)) return { kind: 'outside' }
      pending.unshift(...target.split('/'))
    } else reached.push(name)
  }
  const found = join(root, ...reached)
  return { kind: 'found', path: found, stats: await stat(found) }
}
