import { createHash } from 'node:crypto'

/** Numbers in [0, 1) that depend on the seed alone. */
export function seeded(seed: string): () => number {
  let block = Buffer.alloc(0)
  let blocks = 0
  return () => {
    if (block.length === 0)
      block = createHash('shake256', { outputLength: 4096 }).update(`${seed} ${blocks++}`).digest()
    const value = block.readUInt32BE() / 2 ** 32
    block = block.subarray(4)
    return value
  }
}
