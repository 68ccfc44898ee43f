import { closeSync, constants, openSync, readSync, rmSync } from 'node:fs'
import { Socket } from 'node:net'
import { OUTPUT_EDGE_BYTES } from './protocol.ts'

/** Keeps the start and the end of a stream of any length, in fixed memory. */
export class Edges {
  readonly #size: number
  /** The start, and after it a ring that holds the end. */
  readonly #kept: Buffer
  #total = 0

  constructor(size: number) {
    this.#size = size
    this.#kept = Buffer.allocUnsafe(2 * size)
  }

  add(chunk: Buffer): void {
    for (let from = 0; from < chunk.length; ) {
      const count = chunk.copy(this.#kept, this.#position(), from)
      from += count
      this.#total += count
    }
  }

  result(): { bytes: Buffer; cutBytes: number } {
    const [kept, size, at] = [this.#kept, this.#size, this.#position()]
    const cutBytes = this.#total - kept.length
    if (cutBytes <= 0) return { bytes: kept.subarray(0, this.#total), cutBytes: 0 }
    const note = Buffer.from(`\n[${cutBytes} bytes cut]\n`)
    return {
      bytes: Buffer.concat([kept.subarray(0, size), note, kept.subarray(at), kept.subarray(size, at)]),
      cutBytes,
    }
  }

  #position(): number {
    return this.#total < this.#size ? this.#total : this.#size + (this.#total % this.#size)
  }
}

export interface Capture {
  /** The end that the command writes to. */
  fd: number
  /** Call it once the command has ended. What it left running may go on writing, and is not heard. */
  finish(): { base64: string; cutBytes: number }
}

/** Reads a named pipe. Node's own stdio pipes are sockets, on which a command's `> /dev/stderr` fails. */
export function capture(fifo: string): Capture {
  const readFd = openSync(fifo, constants.O_RDONLY | constants.O_NONBLOCK)
  const fd = openSync(fifo, constants.O_WRONLY)
  rmSync(fifo)
  const edges = new Edges(OUTPUT_EDGE_BYTES)
  const socket = new Socket({ fd: readFd, writable: false }).on('data', (chunk: Buffer) => edges.add(chunk))
  return {
    fd,
    finish() {
      closeSync(fd)
      const rest = Buffer.allocUnsafe(OUTPUT_EDGE_BYTES)
      try {
        edges.add(rest.subarray(0, readSync(readFd, rest)))
      } catch {
        // EAGAIN: the pipe is empty, and held open by a process that still runs.
      }
      socket.removeAllListeners('data').resume()
      const { bytes, cutBytes } = edges.result()
      return { base64: bytes.toString('base64'), cutBytes }
    },
  }
}
