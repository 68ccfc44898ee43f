import { mkdir, realpath } from 'node:fs/promises'
import { pipeline } from 'node:stream'
import { extract } from 'tar-stream'
import { TREE_LIMITS } from '../../supervisor/protocol.ts'
import { isInnerPath } from '../../supervisor/receive-tree.ts'
import { TreeBudget } from '../../supervisor/tree-budget.ts'
import { TreeWriter } from '../../supervisor/tree-writer.ts'
import type { CopiedTree } from '../../types.ts'

/** Writes a tar stream of the engine's into a folder, within the limits of any copy and never through a link. */
export async function unpackArchive(archive: NodeJS.ReadableStream, hostDir: string): Promise<CopiedTree> {
  await mkdir(hostDir, { recursive: true })
  const writer = new TreeWriter(await realpath(hostDir))
  const budget = new TreeBudget(TREE_LIMITS)
  for await (const entry of pipeline(archive, extract(), () => {})) {
    const { name, type, size = 0, mode = 0o644, mtime, linkname } = entry.header
    const path = name.replace(/\/$/, '')
    const is = (wanted: string) => (): boolean => type === wanted
    const stats = { size, isFile: is('file'), isDirectory: is('directory'), isSymbolicLink: is('symlink') }
    if (type === 'link') budget.omit(path, `it is another name of ${linkname}`, true)
    else if (isInnerPath(path) && budget.admit(path, stats, true)) {
      if (type === 'directory') await writer.folder(path, mode)
      else if (type === 'symlink') await writer.link(path, linkname ?? '')
      else await writer.file({ path, mode, mtimeMs: Number(mtime) }, entry as AsyncIterable<Buffer>)
    }
    entry.resume()
  }
  const { bytes, omitted } = budget.summary()
  return { kb: Math.ceil(bytes / 1024), omitted }
}
