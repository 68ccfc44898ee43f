import { randomUUID } from 'node:crypto'
import { createReadStream, createWriteStream, existsSync } from 'node:fs'
import { mkdir, readlink, rename, rm } from 'node:fs/promises'
import { dirname, join } from 'node:path'
import { pipeline } from 'node:stream/promises'
import { createGunzip, createGzip } from 'node:zlib'
import type { Extract, Pack } from 'tar-stream'
import { isInnerPath } from '../sandbox/supervisor/receive-tree.ts'
import { TreeWriter } from '../sandbox/supervisor/tree-writer.ts'
import { LabError, messageOf } from '../util/errors.ts'
import { plainFolder } from './tree-folder.ts'

/** In the data folder: each starting tree that packed attempts are stored against, once. */
export const TREES_FOLDER = '.trees'

const archivePath = (data: string, id: string): string => join(data, TREES_FOLDER, `${id}.tar.gz`)

/** The id names the content, so an archive that is there already stays. */
export async function archiveTree(dir: string, id: string, data: string): Promise<void> {
  const path = archivePath(data, id)
  if (existsSync(path)) return
  await mkdir(dirname(path), { recursive: true })
  const draft = `${path}.${randomUUID()}`
  const pack = (await import('tar-stream')).pack()
  const filling = fill(pack, dir).catch((error: Error) => pack.destroy(error))
  try {
    await Promise.all([pipeline(pack, createGzip(), createWriteStream(draft)), filling])
    await rename(draft, path)
  } finally {
    await rm(draft, { force: true })
  }
}

async function fill(pack: Pack, dir: string): Promise<void> {
  for await (const { path: name, source, stats, folder } of plainFolder(dir).walk()) {
    const header = { name, mode: stats.mode & 0o777, mtime: stats.mtime }
    if (folder) pack.entry({ ...header, type: 'directory' })
    else if (stats.isSymbolicLink()) pack.entry({ ...header, type: 'symlink', linkname: await readlink(source) })
    else if (stats.isFile()) await pipeline(createReadStream(source), pack.entry({ ...header, size: stats.size }))
  }
  pack.finalize()
}

/** Unpacks into `dir` the starting tree that an attempt is stored against. It is in the data folder above the attempt. */
export async function restoreTree(id: string, attemptDir: string, dir: string): Promise<void> {
  let data = attemptDir
  while (!existsSync(archivePath(data, id))) {
    if (dirname(data) === data) {
      const fix = `Copy ${TREES_FOLDER}/ from the data folder that the run was made in.`
      throw new LabError(
        'NO_START_TREE',
        `The starting tree of ${attemptDir}, ${archivePath('.', id)}, is gone. ${fix}`,
      )
    }
    data = dirname(data)
  }
  const path = archivePath(data, id)
  const extract = (await import('tar-stream')).extract()
  await Promise.all([pipeline(createReadStream(path), createGunzip(), extract), write(extract, dir)]).catch((cause) => {
    throw new LabError('NO_START_TREE', `${path} could not be unpacked: ${messageOf(cause)}`, { cause })
  })
}

async function write(extract: Extract, dir: string): Promise<void> {
  const writer = new TreeWriter(dir)
  await writer.folder('')
  for await (const entry of extract) {
    const { name, type, mode = 0o644, mtime, linkname } = entry.header
    const path = name.replace(/\/$/, '')
    if (!isInnerPath(path)) throw new Error(`${JSON.stringify(name)} leads outside the tree`)
    if (type === 'file') await writer.file({ path, mode, mtimeMs: Number(mtime) }, entry as AsyncIterable<Buffer>)
    else await (type === 'symlink' ? writer.link(path, linkname ?? '') : writer.folder(path, mode))
    entry.resume()
  }
}
