import { createHash } from 'node:crypto'
import { constants } from 'node:fs'
import { lstat, open, opendir, readlink } from 'node:fs/promises'
import { join } from 'node:path'
import { codeOf } from '../util/errors.ts'
import { offload } from '../util/offload.ts'
import { distinct, sum } from './collections.ts'
import { type Change, MAX_DIFF_CHARS, renderChanges, type Side } from './tree-patch.ts'

const MAX_ENTRIES = 10_000
const MAX_TEXT_BYTES = 512 * 1024
const MAX_READ_BYTES = 256 * 1024 * 1024
const OFFLOAD_CHARS = 32 * 1024

/** What changed, as a unified diff. Links are shown and never followed. A line that starts with `#` states a cut. */
export async function diffTrees(startDir: string, workDir: string): Promise<string> {
  const changes: Change[] = []
  const left = { entries: MAX_ENTRIES, bytes: MAX_READ_BYTES, chars: 8 * MAX_DIFF_CHARS }
  const cuts = new Set<string>()

  const namesIn = async (dir: string): Promise<string[]> => {
    const names: string[] = []
    for await (const { name } of await opendir(dir)) if (names.push(name) > MAX_ENTRIES) break
    return names
  }
  const look = async (path: string): Promise<Side | string[] | undefined> => {
    try {
      const stats = await lstat(path)
      if (stats.isDirectory()) return await namesIn(path)
      if (stats.isSymbolicLink()) return { about: `link to ${JSON.stringify(await readlink(path))}` }
      if (!stats.isFile()) return { about: 'special file' }
      if (stats.size > left.bytes) {
        cuts.add('# Files too large to read were compared by size alone.')
        return { about: `${stats.size} bytes` }
      }
      left.bytes -= stats.size
      return { ...(await readSide(path, stats.size)), executable: (stats.mode & 0o100) !== 0 }
    } catch (error) {
      return { about: `unreadable (${codeOf(error)})` }
    }
  }

  // Breadth first, so that one huge folder cannot crowd out the files at the top.
  const roots = await Promise.all([startDir, workDir].map(namesIn))
  const folders = [{ path: '', names: roots }]
  walk: for (const folder of folders) {
    const [inStart, inWork] = folder.names.map((names) => new Set(names))
    for (const name of distinct(folder.names.flat())) {
      if (name === '.git') continue
      if (left.entries-- === 0 || left.chars < 0) {
        cuts.add(`# Cut: only the first ${MAX_ENTRIES - left.entries - 1} entries of the trees were compared.`)
        break walk
      }
      const path = folder.path + name
      const sides = await Promise.all([
        inStart?.has(name) ? look(join(startDir, path)) : undefined,
        inWork?.has(name) ? look(join(workDir, path)) : undefined,
      ])
      if (sides.some(Array.isArray)) {
        folders.push({ path: `${path}/`, names: sides.map((side) => (Array.isArray(side) ? side : [])) })
      }
      const [before, after] = sides.map((side) => (Array.isArray(side) ? undefined : side))
      if (before?.about === after?.about && before?.executable === after?.executable) continue
      changes.push({ path, before, after })
      left.chars -= (before?.text?.length ?? 0) + (after?.text?.length ?? 0)
    }
  }

  const chars = sum(changes, ({ before, after }) => (before?.text?.length ?? 0) + (after?.text?.length ?? 0))
  const patch: string =
    chars < OFFLOAD_CHARS
      ? await renderChanges(changes)
      : await offload(new URL('./tree-patch.ts', import.meta.url), 'renderChanges', changes)
  return patch + [...cuts].map((cut) => `${cut}\n`).join('')
}

async function readSide(path: string, size: number): Promise<Side> {
  const file = await open(path, constants.O_RDONLY | constants.O_NOFOLLOW | constants.O_NONBLOCK)
  const hash = createHash('sha256')
  const chunks: Buffer[] = []
  for await (const chunk of file.createReadStream({ end: size })) {
    hash.update(chunk)
    if (size <= MAX_TEXT_BYTES) chunks.push(chunk)
  }
  const bytes = Buffer.concat(chunks)
  const kind = size > MAX_TEXT_BYTES ? 'too large to show' : bytes.includes(0) ? 'binary' : 'text'
  const about = `${kind}, ${size} bytes, sha256 ${hash.digest('hex').slice(0, 12)}`
  return { about, ...(kind === 'text' && { text: bytes.toString() }) }
}
