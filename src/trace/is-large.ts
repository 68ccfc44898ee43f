import { statSync } from 'node:fs'
import { join } from 'node:path'
import { PACK_FILE } from './pack/format.ts'

const LARGE = { 'requests.jsonl': 1 << 20, 'replies.jsonl': 1 << 17, [PACK_FILE]: 1 << 14 }

/** Work on a large trace goes to the pool, so that it delays no model call. On a small one it takes less than that trip. */
export function isLarge(traceDir: string): boolean {
  const sizeOf = (name: string): number => statSync(join(traceDir, name), { throwIfNoEntry: false })?.size ?? 0
  return Object.entries(LARGE).some(([name, bytes]) => sizeOf(name) >= bytes)
}
