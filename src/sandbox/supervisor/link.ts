import type { Readable, Writable } from 'node:stream'
import { Channel, FRAME } from './channel.ts'
import { MAX_CONNECTIONS, ProtocolError } from './protocol.ts'
import { parseJson, Reader } from './reader.ts'

const HEADER_BYTES = 9
const MAX_CHANNELS = 16 * MAX_CONNECTIONS

export interface LinkOptions {
  input: Readable
  output: Writable
  side: 'harness' | 'supervisor'
  onChannel: (channel: Channel, request: unknown) => void
}

/** Many channels over one pair of pipes. A frame is a type (1 byte), a channel (4), a length (4) and the payload. */
export class Link {
  /** Resolves with the cause when the link has ended. */
  readonly closed: Promise<Error>
  readonly #options: LinkOptions
  readonly #channels = new Map<number, Channel>()
  #nextId: number
  #failure: Error | undefined
  #onClosed: (cause: Error) => void = () => {}

  constructor(options: LinkOptions) {
    this.#options = options
    this.#nextId = options.side === 'harness' ? 1 : 2
    this.closed = new Promise((resolve) => {
      this.#onClosed = resolve
    })
    options.output.on('error', (error) => this.close(error))
    this.#receive().catch((error: Error) => this.close(error))
  }

  get failure(): Error | undefined {
    return this.#failure
  }

  open(request: unknown): Channel {
    const id = this.#nextId
    this.#nextId += 2
    const channel = this.#add(id)
    this.#send(FRAME.open, id, Buffer.from(JSON.stringify(request)))
    if (this.#failure) channel.destroy(this.#failure)
    return channel
  }

  close(cause: Error): void {
    if (this.#failure) return
    this.#failure = cause
    for (const channel of this.#channels.values()) channel.destroy(cause)
    this.#onClosed(cause)
  }

  #add(id: number): Channel {
    const channel = new Channel((type, payload) => {
      if (type === FRAME.close) this.#channels.delete(id)
      this.#send(type, id, payload)
    })
    this.#channels.set(id, channel)
    return channel
  }

  #send(type: number, id: number, payload: Buffer = Buffer.alloc(0)): void {
    if (this.#failure) return
    const header = Buffer.alloc(HEADER_BYTES)
    header.writeUInt8(type)
    header.writeUInt32BE(id, 1)
    header.writeUInt32BE(payload.length, 5)
    this.#options.output.write(Buffer.concat([header, payload]))
  }

  async #receive(): Promise<void> {
    const reader = new Reader(this.#options.input)
    for (;;) {
      const header = await reader.bytes(HEADER_BYTES)
      const payload = await reader.bytes(header.readUInt32BE(5))
      const [type, id] = [header.readUInt8(), header.readUInt32BE(1)]
      if (this.#failure) continue
      if (type !== FRAME.open) this.#channels.get(id)?.receive(type, payload)
      else if (id % 2 === this.#nextId % 2 || this.#channels.has(id) || this.#channels.size >= MAX_CHANNELS) {
        throw new ProtocolError(`channel ${id} cannot be opened`)
      } else this.#options.onChannel(this.#add(id), parseJson(payload))
    }
  }
}
