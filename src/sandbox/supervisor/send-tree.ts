import type { Stats } from 'node:fs'
import { chmodSync, closeSync, constants, lstatSync, openSync, readdirSync, readlinkSync, readSync } from 'node:fs'
import { join } from 'node:path'
import { setImmediate } from 'node:timers/promises'
import type { Touched } from './changes.ts'
import type { TreeEntry, TreeLimits } from './protocol.ts'
import { message } from './reader.ts'
import { isOrdinary, TreeBudget } from './tree-budget.ts'

const NAMES_PER_MESSAGE = 2000

export const entryMessage: (entry: TreeEntry) => Buffer = message

export function* fileMessages(path: string, bytes: Uint8Array, mode: number): Generator<Uint8Array> {
  yield entryMessage({ kind: 'file', path, mode, mtimeMs: Date.now(), size: bytes.length })
  yield bytes
}

/**
 * A folder's contents as messages, nearest the top first, so that a limit falls on what is deepest. With `limits` the
 * tree is an agent's: what cannot be sent is listed at the end instead of being an error. With `touched`, only such
 * entries are sent, and the names in each folder that is entered, from which the other side tells what is gone.
 */
export async function* sendTree(root: string, limits?: TreeLimits, touched?: Touched): AsyncGenerator<Buffer> {
  const budget = new TreeBudget(limits)
  const folders = [{ path: '', kept: true }]
  if (limits && !lstatSync(root, { throwIfNoEntry: false })?.isDirectory()) {
    budget.omit('.', 'the folder itself was removed or replaced', false)
    folders.pop()
    if (touched) yield* sendNames('', [])
  }
  let seen = 0
  for (const folder of folders) {
    if (limits) allow(join(root, folder.path), 0o500)
    const names: string[] = []
    for (const name of readdirSync(join(root, folder.path)).sort()) {
      if (++seen % 100 === 0) await setImmediate()
      const path = join(folder.path, name)
      const source = join(root, path)
      const stats = budget.stat(path, source)
      if (!stats) continue
      if (isOrdinary(stats)) names.push(name)
      if (touched && !touched(path, stats)) continue
      const kept = budget.admit(path, stats, folder.kept)
      if (stats.isDirectory()) folders.push({ path, kept })
      if (!kept) continue
      if (stats.isDirectory()) yield entryMessage({ kind: 'folder', path, mode: stats.mode })
      else if (stats.isSymbolicLink()) yield entryMessage({ kind: 'link', path, target: readlinkSync(source) })
      else {
        if (limits) allow(source, 0o400, stats)
        yield* sendFile(path, source, stats)
      }
    }
    if (touched && folder.kept) yield* sendNames(folder.path, names)
  }
  yield entryMessage({ kind: 'end', ...budget.summary() })
}

/** In a container the supervisor owns nothing, and can read everything as it is. */
export function allow(path: string, bits: number, { mode, uid }: Stats = lstatSync(path)): void {
  if ((mode & bits) !== bits && uid === process.getuid?.()) chmodSync(path, mode | bits)
}

function* sendNames(path: string, names: string[]): Generator<Buffer> {
  do yield entryMessage({ kind: 'names', path, names: names.splice(0, NAMES_PER_MESSAGE) })
  while (names.length > 0)
}

function* sendFile(path: string, source: string, { mode, mtimeMs, size }: Stats): Generator<Buffer> {
  const fd = openSync(source, constants.O_RDONLY | constants.O_NOFOLLOW | constants.O_NONBLOCK)
  try {
    yield entryMessage({ kind: 'file', path, mode, mtimeMs, size })
    for (let left = size; left > 0; ) {
      const piece = Buffer.allocUnsafe(Math.min(left, 65_536))
      const count = readSync(fd, piece)
      if (count === 0) throw new Error(`${source} changed while it was being copied`)
      left -= count
      yield piece.subarray(0, count)
    }
  } finally {
    closeSync(fd)
  }
}
