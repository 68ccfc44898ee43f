import { finished, type Readable, type Writable } from 'node:stream'
import { Channel, FRAME } from './channel.ts'
import { bytesOf, type Frame, frameParser } from './frames.ts'
import { MAX_CONNECTIONS, ProtocolError } from './protocol.ts'
import { parseJson } from './reader.ts'

const MAX_CHANNELS = 16 * MAX_CONNECTIONS

export interface LinkOptions {
  input: Readable
  output: Writable
  side: 'harness' | 'supervisor'
  onChannel: (channel: Channel, request: unknown) => void
}

/** Many channels over one pair of pipes. */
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
    const feed = frameParser((frame) => this.#receive(frame))
    options.input.on('data', (bytes: Buffer) => {
      try {
        if (!this.#failure) feed(bytes)
      } catch (error) {
        this.close(error as Error)
      }
    })
    finished(options.input.resume(), { writable: false }, (error) => {
      this.close(error ?? new ProtocolError('the connection closed'))
    })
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
    if (!this.#failure) this.#options.output.write(bytesOf({ type, id, payload }))
  }

  #receive({ type, id, payload }: Frame): void {
    if (this.#failure) return
    if (type !== FRAME.open) this.#channels.get(id)?.receive(type, payload)
    else if (id % 2 === this.#nextId % 2 || this.#channels.has(id) || this.#channels.size >= MAX_CHANNELS) {
      throw new ProtocolError(`channel ${id} cannot be opened`)
    } else this.#options.onChannel(this.#add(id), parseJson(payload))
  }
}
