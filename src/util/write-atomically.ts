import { mkdir } from 'node:fs/promises'
import { dirname } from 'node:path'
import writeAtomic from 'fast-write-atomic'

/** A reader sees the old file or the whole new one, never a part. */
export async function writeAtomically(path: string, text: string): Promise<void> {
  await mkdir(dirname(path), { recursive: true })
  // After a short write, the library can only go on at the right place in bytes.
  await writeAtomic.promise(path, Buffer.from(text))
}
