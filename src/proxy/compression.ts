import type { Transform } from 'node:stream'
import zlib from 'node:zlib'

const DECOMPRESSORS = new Map<string, (() => Transform) | undefined>([
  ['gzip', zlib.createGunzip],
  ['x-gzip', zlib.createGunzip],
  ['deflate', zlib.createInflate],
  ['br', zlib.createBrotliDecompress],
  // From Node 22.15.
  ['zstd', (zlib as { createZstdDecompress?: () => Transform }).createZstdDecompress],
])

export function decompressorFor(coding: string): Transform | undefined {
  return DECOMPRESSORS.get(coding.trim().toLowerCase())?.()
}
