import { createHash, randomUUID } from 'node:crypto'
import { existsSync } from 'node:fs'
import { open, readdir, rename, rm, writeFile } from 'node:fs/promises'
import { join } from 'node:path'
import { LabError } from '../util/errors.ts'
import { offload } from '../util/offload.ts'
import { TraceFiles } from './files.ts'
import { isLarge } from './is-large.ts'
import { belongsInPack, PACK_FILE } from './pack/format.ts'
import { Pack } from './pack/pack.ts'
import { packOf } from './pack/write.ts'

const DRAFT = '.draft-'

/**
 * Moves the proxy's large files into the pack. They are removed only once the pack is on disk and has given back the
 * same bytes, so an interruption loses nothing. False when there was nothing to do.
 */
export async function packTrace(dir: string): Promise<boolean> {
  const plain = (await namesIn(dir)).filter(belongsInPack)
  const files = await TraceFiles.open(dir)
  if (!plain.some((name) => files.sizeOf(name))) return false
  const names = [...new Set([...plain, ...files.packed])]
  const bytes = packOf(names, (name) => files.chunks(name))
  await replace(dir, PACK_FILE, bytes, async (draft) => {
    const pack = await Pack.open(draft)
    for (const name of names) {
      if ((await digestOf(pack.chunks(name))) === (await digestOf(files.chunks(name)))) continue
      throw new LabError(
        'BAD_TRACE',
        `${join(dir, name)} changed while it was packed. Try again when its run has ended.`,
      )
    }
  })
  await flushFolder(dir)
  await Promise.all(plain.map((name) => rm(join(dir, name), { force: true })))
  return true
}

export function packOffLoop(dir: string): Promise<boolean> {
  return isLarge(dir) ? offload(new URL('./convert.ts', import.meta.url), 'packTrace', dir) : packTrace(dir)
}

/** Writes the files out again, each whole or not at all, and then removes the pack. False when there is none. */
export async function unpackTrace(dir: string): Promise<boolean> {
  await writeOut(dir)
  if (!existsSync(join(dir, PACK_FILE))) return false
  await flushFolder(dir)
  await rm(join(dir, PACK_FILE))
  return true
}

/** For code that opens the files by their names, as a scenario's checker may: they are plain while `use` runs. */
export async function withPlainFiles<T>(dir: string, use: () => Promise<T>): Promise<T> {
  const written = existsSync(join(dir, PACK_FILE)) ? await writeOut(dir) : []
  try {
    return await use()
  } finally {
    if (existsSync(join(dir, PACK_FILE))) await Promise.all(written.map((name) => rm(join(dir, name), { force: true })))
  }
}

async function writeOut(dir: string): Promise<string[]> {
  const plain = new Set(await namesIn(dir))
  const files = await TraceFiles.open(dir)
  const names = files.packed.filter((name) => !plain.has(name))
  for (const name of names) await replace(dir, name, files.chunks(name))
  return names
}

/** The plain files. What an interrupted conversion left half written is removed. */
async function namesIn(dir: string): Promise<string[]> {
  const entries = existsSync(dir) ? await readdir(dir, { withFileTypes: true }) : []
  const names = entries.filter((entry) => entry.isFile()).map(({ name }) => name)
  for (const name of names) if (name.startsWith(DRAFT)) await rm(join(dir, name), { force: true })
  return names
}

async function replace(
  dir: string,
  name: string,
  bytes: AsyncIterable<Buffer>,
  check?: (draft: string) => Promise<void>,
): Promise<void> {
  const draft = join(dir, DRAFT + randomUUID())
  try {
    await writeFile(draft, bytes, { flush: true })
    await check?.(draft)
    await rename(draft, join(dir, name))
  } finally {
    await rm(draft, { force: true })
  }
}

/** So that a power cut cannot keep the removals and lose the renames. Windows cannot open a folder. */
async function flushFolder(dir: string): Promise<void> {
  if (process.platform === 'win32') return
  const folder = await open(dir)
  await folder.sync().finally(() => folder.close())
}

async function digestOf(chunks: AsyncIterable<Buffer>): Promise<string> {
  const hash = createHash('sha256')
  for await (const chunk of chunks) hash.update(chunk)
  return hash.digest('hex')
}
