import { isUtf8 } from 'node:buffer'
import { createHash } from 'node:crypto'
import { constants } from 'node:fs'
import { open, readlink } from 'node:fs/promises'
import { codeOf } from '../util/errors.ts'
import { offload } from '../util/offload.ts'
import { plainFolder, type TreeEntry, type TreeFolder } from './tree-folder.ts'
import { type Change, MAX_DIFF_CHARS, renderChanges, type Side } from './tree-patch.ts'
import type { Work } from './tree-store.ts'

const MAX_TEXT_BYTES = 512 * 1024
const OFFLOAD_CHARS = 32 * 1024
/** Enough to fill a diff, were all of it shown. */
const MAX_HELD_CHARS = 8 * MAX_DIFF_CHARS
const IN_GIT = /(^|\/)\.git\//

interface Pair {
  path: string
  before?: TreeEntry
  after?: TreeEntry
}

/**
 * What changed, as a unified diff. Every changed file is shown, or named in a line that starts with `#`. Links are shown
 * and never followed. Of a packed tree, only the changes are read.
 */
export async function diffTrees(startDir: string, work: Work): Promise<string> {
  const pairs = await pairsOf(startDir, work)
  const cut = new Map(work.cut.map(({ path, reason }) => [path, reason]))
  const changes: Change[] = [...cut].map(([path, reason]) => ({ path, after: { about: `not kept: ${reason}` } }))
  let chars = 0
  // Edits come first, so that a folder of installed packages cannot crowd out the fix.
  const rank = ({ before, after }: Pair): number => (before && after ? 0 : 1)
  for (const pair of pairs.sort((a, b) => rank(a) - rank(b))) {
    const { path } = pair
    if (cut.has(path)) continue
    const named = chars > MAX_HELD_CHARS || IN_GIT.test(path)
    const read = !named || rank(pair) === 0
    const [before, after] = await Promise.all([sideOf(pair.before, read), sideOf(pair.after, read)])
    if (before?.about === after?.about && before?.executable === after?.executable) continue
    if (named) changes.push({ path, before: before && { about: '' }, after: after && { about: '' }, named })
    else {
      changes.push({ path, before, after })
      chars += path.length + (before?.text?.length ?? 0) + (after?.text?.length ?? 0)
    }
  }
  if (chars < OFFLOAD_CHARS) return renderChanges(changes)
  return offload(new URL('./tree-patch.ts', import.meta.url), 'renderChanges', changes)
}

/** The files that may differ, nearest the top first. */
async function pairsOf(startDir: string, { dir, base, removed }: Work): Promise<Pair[]> {
  const gone = new Set(removed)
  const onTheWay = new Map<string, Set<string>>()
  for (const parts of removed.map((path) => path.split('/'))) {
    for (const [depth, name] of parts.entries()) {
      const parent = parts.slice(0, depth).join('/')
      onTheWay.set(parent, (onTheWay.get(parent) ?? new Set<string>()).add(name))
    }
  }
  const pairs: Pair[] = []
  // Where `whole` is false, what the work lacks is unchanged.
  const queue: { path: string; from?: TreeFolder; to?: TreeFolder; whole: boolean }[] = [
    { path: '', from: plainFolder(startDir), to: plainFolder(dir), whole: base === undefined },
  ]
  for (const { path: parent, from, to, whole } of queue) {
    const former = (whole ? await from?.names() : onTheWay.get(parent)) ?? []
    for (const name of [...new Set([...former, ...((await to?.names()) ?? [])])].sort()) {
      const path = parent ? `${parent}/${name}` : name
      const sides = await Promise.all([from?.entry(name), to?.entry(name)])
      const [was, is] = sides
      if (was?.folder || is?.folder)
        queue.push({ path, from: was?.folder, to: is?.folder, whole: whole || gone.has(path) })
      const [before, after] = sides.map((side) => (side?.folder ? undefined : side))
      if (before || after) pairs.push({ path, before, after })
    }
  }
  return pairs
}

async function sideOf(entry: TreeEntry | undefined, read: boolean): Promise<Side | undefined> {
  if (!entry) return undefined
  const { source, stats } = entry
  try {
    if (stats.isSymbolicLink()) return { about: `link to ${JSON.stringify(await readlink(source))}` }
    if (!stats.isFile()) return { about: 'special file' }
    if (!read) return { about: `${stats.size} bytes` }
    return { ...(await readSide(source, stats.size)), executable: (stats.mode & 0o100) !== 0 }
  } catch (error) {
    return { about: `unreadable (${codeOf(error)})` }
  }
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
  const kind = size > MAX_TEXT_BYTES ? 'too large to show' : kindOf(bytes)
  const about = `${kind}, ${size} bytes, sha256 ${hash.digest('hex').slice(0, 12)}`
  return { about, ...(kind === 'text' && { text: bytes.toString() }) }
}

function kindOf(bytes: Buffer): string {
  if (bytes.includes(0)) return 'binary'
  return isUtf8(bytes) ? 'text' : 'text that is not UTF-8'
}
