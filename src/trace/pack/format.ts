import { createHash } from 'node:crypto'

/**
 * A pack is its blocks (Brotli), its index (JSON in gzip), and the index's length in four bytes. The number is the
 * format's version, and also makes this a name that nothing from an agent can take in the trace.
 */
export const PACK_FILE = 'calls-1.pack'
export const FOOTER_BYTES = 4

/** These repeat the conversation. */
export const REQUEST_FILES: RegExp = /^((requests|retries|replies)\.jsonl|(agent-)?req-\d+\.txt)$/
const OTHER_FILES = /^(exchanges\.jsonl|(agent-)?resp-\d+\.txt)$/

export function belongsInPack(name: string): boolean {
  return REQUEST_FILES.test(name) || OTHER_FILES.test(name)
}

/** A length, for the next bytes of the blocks; or the ids of earlier pieces, to be joined. Its id is its position. */
export type Piece = number | number[]

export interface Block {
  /** Before and after compression. */
  size: number
  stored: number
  checksum: string
}

export interface PackIndex {
  blocks: Block[]
  pieces: Piece[]
  files: { name: string; size: number; pieces: number[] }[]
}

export function checksumOf(bytes: Uint8Array): string {
  return createHash('sha256').update(bytes).digest('hex').slice(0, 16)
}
