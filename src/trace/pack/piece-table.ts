import { mixed } from './cutter.ts'
import type { Piece } from './format.ts'

const MAX_GROUP = 32

/** Numbers each distinct piece. New bytes wait in `fresh` until they are written. */
export class PieceTable {
  readonly pieces: Piece[] = []
  readonly #texts = new Map<string, number>()
  readonly #groups = new Map<string, number>()
  #fresh: string[] = []
  freshBytes = 0

  /** For bytes that will not come again. */
  add(text: string): number {
    this.#fresh.push(text)
    this.freshBytes += text.length
    return this.pieces.push(text.length) - 1
  }

  idOf(text: string): number {
    return this.#texts.get(text) ?? this.#remember(this.#texts, text, this.add(text))
  }

  /**
   * Adds a piece to a file's open groups. Runs of pieces are cut by their content too, and so are runs of those, so a
   * history that comes again takes a few ids however long it is.
   */
  append(open: number[][], id: number, level = 0): void {
    const group = open[level] ?? []
    open[level] = group
    group.push(id)
    if (group.length < 2 || (mixed(id) % 4 !== 0 && group.length < MAX_GROUP)) return
    open[level] = []
    const key = group.join()
    this.append(
      open,
      this.#groups.get(key) ?? this.#remember(this.#groups, key, this.pieces.push(group) - 1),
      level + 1,
    )
  }

  takeFresh(): Buffer {
    const bytes = Buffer.from(this.#fresh.join(''), 'latin1')
    this.#fresh = []
    this.freshBytes = 0
    return bytes
  }

  #remember(known: Map<string, number>, key: string, id: number): number {
    known.set(key, id)
    return id
  }
}
