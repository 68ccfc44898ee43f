import { constants } from 'node:fs'
import { chmod, copyFile, mkdir, readlink, symlink, utimes } from 'node:fs/promises'
import { join } from 'node:path'
import pMap from 'p-map'
import type { TreeEntry, TreeFolder } from './tree-folder.ts'

/** Writes a whole tree into an empty folder, with its modes, times and links. It replaces nothing. `times` win over files' own. */
export async function copyTree(tree: TreeFolder, dir: string, times: [string, number][] = []): Promise<void> {
  const modified = new Map(times.map(([path, ms]) => [path, new Date(ms)]))
  async function* leaves(): AsyncGenerator<TreeEntry> {
    for await (const entry of tree.walk()) {
      if (!entry.folder) yield entry
      else await mkdir(join(dir, entry.path)).then(() => chmod(join(dir, entry.path), entry.stats.mode | 0o700))
    }
  }
  const copy = async ({ path, source, stats }: TreeEntry): Promise<void> => {
    const target = join(dir, path)
    if (stats.isSymbolicLink()) return symlink(await readlink(source), target)
    if (!stats.isFile()) return
    await copyFile(source, target, constants.COPYFILE_EXCL | constants.COPYFILE_FICLONE)
    const time = modified.get(path) ?? stats.mtime
    await utimes(target, time, time)
  }
  await mkdir(dir, { recursive: true })
  await pMap(leaves(), copy, { concurrency: 8 })
}
