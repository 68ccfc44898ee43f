import { lstat, readdir } from 'node:fs/promises'
import { join } from 'node:path'

/** The size of a folder's regular files. */
export async function treeKb(dir: string): Promise<number> {
  return Math.ceil((await treeBytes(dir)) / 1024)
}

async function treeBytes(dir: string): Promise<number> {
  let bytes = 0
  for (const entry of await readdir(dir, { withFileTypes: true })) {
    const path = join(dir, entry.name)
    if (entry.isDirectory()) bytes += await treeBytes(path)
    else if (entry.isFile()) bytes += (await lstat(path)).size
  }
  return bytes
}
