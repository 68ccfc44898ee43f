import { open, stat } from 'node:fs/promises'
import { promisify } from 'node:util'
import { brotliDecompress, gunzip } from 'node:zlib'
import { LabError, messageOf } from '../../util/errors.ts'
import { type Block, belongsInPack, checksumOf, FOOTER_BYTES, type PackIndex } from './format.ts'

const CHUNK_BYTES = 1 << 18
const OPEN_BLOCKS = 64

type Placed = Block & { position: number }
type Span = { block: Placed; from: number; to: number }

/** An opened pack. It holds the index, and the blocks that were read last. */
export class Pack {
  readonly files: ReadonlyMap<string, PackIndex['files'][number]>
  readonly #path: string
  readonly #pieces: (Span | number[])[]
  readonly #open = new Map<Placed, Buffer>()

  static async open(path: string): Promise<Pack> {
    const end = (await stat(path)).size - FOOTER_BYTES
    try {
      const length = (await readAt(path, end, FOOTER_BYTES)).readUInt32BE()
      const index = await promisify(gunzip)(await readAt(path, end - length, length))
      return new Pack(path, JSON.parse(index.toString()))
    } catch (cause) {
      throw damaged(path, cause)
    }
  }

  private constructor(path: string, { blocks, pieces, files }: PackIndex) {
    const stray = files.find(({ name }) => !belongsInPack(name))
    if (stray) throw new Error(`it names ${JSON.stringify(stray.name)}, which is no file of a trace`)
    this.#path = path
    this.files = new Map(files.map((file) => [file.name, file]))
    const rest = blocks.values()
    let last: Span = { block: { size: 0, stored: 0, checksum: '', position: 0 }, from: 0, to: 0 }
    this.#pieces = pieces.map((piece) => {
      if (Array.isArray(piece)) return piece
      const { block, to } = last
      if (to < block.size) last = { block, from: to, to: to + piece }
      else {
        const next = rest.next()
        if (next.done) throw new Error('a block is lost')
        last = { block: { ...next.value, position: block.position + block.stored }, from: 0, to: piece }
      }
      return last
    })
  }

  /** Each chunk is overwritten by the next. */
  async *chunks(name: string): AsyncGenerator<Buffer> {
    const { size = 0, pieces = [] } = this.files.get(name) ?? {}
    const chunk = Buffer.allocUnsafe(Math.max(1, Math.min(size, CHUNK_BYTES)))
    const waiting = pieces.toReversed()
    let filled = 0
    for (let id = waiting.pop(); id !== undefined; id = waiting.pop()) {
      const piece = this.#pieces[id]
      if (!piece || (Array.isArray(piece) && piece.some((part) => part >= id)))
        throw damaged(this.#path, 'a piece is lost')
      if (Array.isArray(piece)) {
        waiting.push(...piece.toReversed())
        continue
      }
      const bytes = this.#open.get(piece.block) ?? (await this.#load(piece.block))
      if (piece.to > bytes.length) throw damaged(this.#path, 'a piece is lost')
      for (let from = piece.from; from < piece.to; ) {
        const copied = bytes.copy(chunk, filled, from, piece.to)
        from += copied
        filled = (filled + copied) % chunk.length
        if (filled === 0) yield chunk
      }
    }
    if (filled > 0) yield chunk.subarray(0, filled)
  }

  async #load(block: Placed): Promise<Buffer> {
    const stored = await readAt(this.#path, block.position, block.stored)
    if (checksumOf(stored) !== block.checksum) throw damaged(this.#path, 'a block has changed')
    const bytes = await promisify(brotliDecompress)(stored, { chunkSize: block.size + 64 })
    const [oldest] = this.#open.keys()
    if (oldest && this.#open.size >= OPEN_BLOCKS) this.#open.delete(oldest)
    this.#open.set(block, bytes)
    return bytes
  }
}

async function readAt(path: string, position: number, length: number): Promise<Buffer> {
  if (position < 0) throw new Error('it is cut short')
  const file = await open(path)
  return (await file.read(Buffer.alloc(length), 0, length, position).finally(() => file.close())).buffer
}

function damaged(path: string, cause: unknown): LabError {
  return new LabError('BAD_TRACE', `${path} is damaged: ${messageOf(cause)}. Restore it, or run the case again.`, {
    cause,
  })
}
