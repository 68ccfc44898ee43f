import { existsSync, lstatSync } from 'node:fs'
import { open } from 'node:fs/promises'
import { join } from 'node:path'
import { rowsIn } from './lines.ts'
import { PACK_FILE } from './pack/format.ts'
import { Pack } from './pack/pack.ts'

const CHUNK_BYTES = 1 << 18

/**
 * The files of a trace by name, whether each is plain or in the pack. While a conversion is under way, or after it was
 * interrupted, a file may be both, and then the two are the same. The trace may be packed while it is read.
 */
export class TraceFiles {
  readonly dir: string
  #pack?: Pack

  /** A missing folder has no files. */
  static async open(dir: string): Promise<TraceFiles> {
    const files = new TraceFiles(dir)
    await files.#findPack()
    return files
  }

  private constructor(dir: string) {
    this.dir = dir
  }

  /** The names of those in the pack. */
  get packed(): string[] {
    return [...(this.#pack?.files.keys() ?? [])]
  }

  /** Undefined for a missing file, a link or a pipe. */
  sizeOf(name: string): number | undefined {
    return this.#plainSize(name) ?? this.#pack?.files.get(name)?.size
  }

  /** Each chunk is overwritten by the next. A missing file has none. */
  async *chunks(name: string): AsyncGenerator<Buffer> {
    if (this.#plainSize(name) !== undefined) yield* chunksOf(join(this.dir, name))
    else yield* (await this.#findPack())?.chunks(name) ?? []
  }

  rows<Row>(name: string, parse?: (line: Buffer) => unknown): AsyncGenerator<Row> {
    return rowsIn(this.chunks(name), join(this.dir, name), parse)
  }

  /** A file's text up to a limit, and how much of it that leaves out. Undefined for an empty or missing file. */
  async start(name: string, maxBytes = Infinity): Promise<{ text: string; cutBytes: number } | undefined> {
    const size = this.sizeOf(name) ?? (await this.#findPack())?.files.get(name)?.size
    if (!size) return undefined
    const bytes = Buffer.allocUnsafe(Math.min(size, maxBytes))
    let filled = 0
    for await (const chunk of this.chunks(name)) {
      filled += chunk.copy(bytes, filled)
      if (filled === bytes.length) break
    }
    return { text: bytes.toString('utf8', 0, filled), cutBytes: size - filled }
  }

  async #findPack(): Promise<Pack | undefined> {
    const path = join(this.dir, PACK_FILE)
    if (!this.#pack && existsSync(path)) this.#pack = await Pack.open(path)
    return this.#pack
  }

  #plainSize(name: string): number | undefined {
    const stats = lstatSync(join(this.dir, name), { throwIfNoEntry: false })
    return stats?.isFile() ? stats.size : undefined
  }
}

/** Unlike a stream it leaves no garbage: each chunk is overwritten by the next. */
export async function* chunksOf(path: string): AsyncGenerator<Buffer> {
  const file = await open(path)
  try {
    const chunk = Buffer.allocUnsafe(Math.min((await file.stat()).size + 1, CHUNK_BYTES))
    for (;;) {
      const { bytesRead } = await file.read(chunk)
      if (bytesRead === 0) return
      yield chunk.subarray(0, bytesRead)
    }
  } finally {
    await file.close()
  }
}
