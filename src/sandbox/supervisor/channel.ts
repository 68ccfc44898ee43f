import { Duplex } from 'node:stream'
import { ProtocolError } from './protocol.ts'

export const FRAME = { open: 1, data: 2, credit: 3, end: 4, close: 5 } as const

/** How much may be sent that the other side has not read, so that a slow reader holds up its own channel alone. */
export const WINDOW_BYTES = 256 * 1024

type Send = (type: number, payload?: Buffer) => void

/** One of the two-way streams that share a link. Destroying it with an error passes the message to the other side. */
export class Channel extends Duplex {
  readonly #send: Send
  #credit = WINDOW_BYTES
  #unacknowledged = 0
  #pending: { rest: Buffer; done: () => void } | undefined
  #ended = false
  #abandoned = false

  constructor(send: Send) {
    super()
    this.#send = send
    // A link that fails destroys every channel, also those that nobody is listening to yet.
    this.on('error', () => {})
  }

  receive(type: number, payload: Buffer): void {
    if (type === FRAME.data) {
      this.#unacknowledged += payload.length
      if (this.#ended || this.#unacknowledged > WINDOW_BYTES)
        throw new ProtocolError('data came that was not asked for')
      this.push(payload)
    } else if (type === FRAME.credit && payload.length === 4) {
      this.#credit = Math.min(WINDOW_BYTES, this.#credit + payload.readUInt32BE())
      this.#flush()
    } else if (type === FRAME.end) this.#endReading()
    else if (type === FRAME.close) this.#abandon(payload.toString('utf8', 0, 2000))
    else throw new ProtocolError(`a frame of type ${type} is malformed`)
  }

  override _read(): void {
    if (this.#unacknowledged < WINDOW_BYTES / 4) return
    const amount = Buffer.alloc(4)
    amount.writeUInt32BE(this.#unacknowledged)
    this.#unacknowledged = 0
    this.#send(FRAME.credit, amount)
  }

  override _write(chunk: Buffer, _encoding: string, done: () => void): void {
    this.#pending = { rest: chunk, done }
    this.#flush()
  }

  /** HTTP writes each chunk in four pieces, and each frame wakes the other process. */
  override _writev(chunks: { chunk: Buffer }[], done: () => void): void {
    this._write(Buffer.concat(chunks.map(({ chunk }) => chunk)), 'buffer', done)
  }

  override _final(done: () => void): void {
    this.#send(FRAME.end)
    done()
  }

  override _destroy(error: Error | null, done: (error: Error | null) => void): void {
    this.#send(FRAME.close, Buffer.from(error?.message ?? ''))
    done(error)
  }

  #flush(): void {
    const pending = this.#pending
    if (!pending) return
    const piece = pending.rest.subarray(0, this.#credit)
    if (piece.length > 0 && !this.#abandoned) this.#send(FRAME.data, piece)
    this.#credit -= piece.length
    pending.rest = pending.rest.subarray(piece.length)
    if (pending.rest.length > 0 && !this.#abandoned) return
    this.#pending = undefined
    pending.done()
  }

  #endReading(): void {
    if (!this.#ended) this.push(null)
    this.#ended = true
  }

  /** What was sent before a plain close is still delivered, as on a socket. */
  #abandon(reason: string): void {
    this.#abandoned = true
    if (reason || this.readableEnded) this.destroy(reason ? new Error(reason) : undefined)
    else {
      this.once('end', () => this.destroy())
      this.#endReading()
      this.#flush()
    }
  }
}
