import { existsSync } from 'node:fs'
import { mkdir, mkdtemp, readdir, rename, rm } from 'node:fs/promises'
import { dirname, join } from 'node:path'
import { LabError } from '../util/errors.ts'
import { restoreTree } from './tree-archive.ts'
import { copyTree } from './tree-copy.ts'
import { folderOf, readWork, type Work } from './tree-store.ts'

/** Writes an attempt's whole work tree to a new or empty folder, from the data folder alone. Gives what a limit cut. */
export async function unpackWork(attemptDir: string, dir: string): Promise<Work['cut']> {
  if (existsSync(dir) && (await readdir(dir)).length > 0) {
    throw new LabError('OUTPUT_EXISTS', `${dir} is not empty. Name a new folder.`)
  }
  await mkdir(dirname(dir), { recursive: true })
  const draft = await mkdtemp(`${dir}-`)
  try {
    const [start, whole] = [join(draft, 'start'), join(draft, 'whole')]
    const work = await readWork(attemptDir, (id) => restoreTree(id, attemptDir, start).then(() => start))
    await copyTree(folderOf(work), whole, work.times)
    await mkdir(dir, { recursive: true })
    for (const name of await readdir(whole)) await rename(join(whole, name), join(dir, name))
    return work.cut
  } finally {
    await rm(draft, { recursive: true, force: true })
  }
}
