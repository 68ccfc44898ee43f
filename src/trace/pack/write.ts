import { promisify } from 'node:util'
import { brotliCompress, constants, gzip } from 'node:zlib'
import { Cutter } from './cutter.ts'
import { type Block, checksumOf, FOOTER_BYTES, type PackIndex, REQUEST_FILES } from './format.ts'
import { PieceTable } from './piece-table.ts'

const BLOCK_BYTES = 1 << 20
const BROTLI = { params: { [constants.BROTLI_PARAM_QUALITY]: 5, [constants.BROTLI_PARAM_LGWIN]: 21 } }

/** The bytes of a pack of these files. It holds one block and the distinct pieces of the requests at a time. */
export async function* packOf(names: string[], read: (name: string) => AsyncIterable<Buffer>): AsyncGenerator<Buffer> {
  const table = new PieceTable()
  const blocks: Block[] = []
  const files: PackIndex['files'] = []
  const nextBlock = async (): Promise<Buffer> => {
    const bytes = table.takeFresh()
    const stored = await promisify(brotliCompress)(bytes, BROTLI)
    blocks.push({ size: bytes.length, stored: stored.length, checksum: checksumOf(stored) })
    return stored
  }

  for (const name of names.toSorted(inPackOrder)) {
    const open: number[][] = []
    const take = (piece: string): void => table.append(open, table.idOf(piece))
    const cutter = REQUEST_FILES.test(name) ? new Cutter() : undefined
    let size = 0
    for await (const bytes of read(name)) {
      size += bytes.length
      if (cutter) cutter.push(bytes, take)
      else table.append(open, table.add(bytes.toString('latin1')))
      if (table.freshBytes >= BLOCK_BYTES) yield await nextBlock()
    }
    cutter?.end(take)
    files.push({ name, size, pieces: open.reverse().flat() })
  }
  if (table.freshBytes > 0) yield await nextBlock()

  const index = await promisify(gzip)(JSON.stringify({ blocks, pieces: table.pieces, files } satisfies PackIndex))
  const footer = Buffer.alloc(FOOTER_BYTES)
  footer.writeUInt32BE(index.length)
  yield Buffer.concat([index, footer])
}

/** Requests first, so that reading them opens no block of replies; and the files of one call together, as they are alike. */
function inPackOrder(a: string, b: string): number {
  const seq = (name: string): number => Number(/\d+/.exec(name)?.[0] ?? 0)
  return Number(REQUEST_FILES.test(b)) - Number(REQUEST_FILES.test(a)) || seq(a) - seq(b) || (a < b ? -1 : 1)
}
