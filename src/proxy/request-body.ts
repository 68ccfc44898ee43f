import type { IncomingMessage } from 'node:http'
import { RequestError } from '../wire/shared/request-error.ts'
import { decompressorFor } from './compression.ts'

const MAX_BYTES = 64 * 2 ** 20
/** An agent could otherwise fill the harness's memory, and so end every other case. */
const MAX_BYTES_AT_ONCE = 4 * MAX_BYTES

function tooLarge(): RequestError {
  return new RequestError('The request is over 64 MiB, the most that the proxy takes.', 413)
}

function tooMuchAtOnce(): RequestError {
  return new RequestError('The open requests are over 256 MiB together. Send this one when another has ended.', 429)
}

/** The bodies of one proxy's open requests. */
export class RequestBodies {
  readonly #sizes = new Map<IncomingMessage, number>()
  #total = 0

  /** Rejects with a `RequestError` as soon as the body is known to be unusable, and discards the rest of it. */
  async read(request: IncomingMessage): Promise<Buffer> {
    if (Number(request.headers['content-length']) > MAX_BYTES) throw tooLarge()
    const coding = request.headers['content-encoding'] ?? 'identity'
    const decompressor = decompressorFor(coding)
    if (!decompressor && coding !== 'identity') {
      throw new RequestError(`The proxy cannot read the content encoding "${coding}". Use gzip, or none.`, 415)
    }
    return new Promise((resolve, reject) => {
      const source = decompressor ? request.pipe(decompressor) : request
      const chunks: Buffer[] = []
      const refuse = (error: RequestError): void => {
        chunks.length = 0
        source.off('data', take)
        request.unpipe().resume()
        decompressor?.destroy()
        reject(error)
      }
      const take = (chunk: Buffer): void => {
        const size = (this.#sizes.get(request) ?? 0) + chunk.length
        this.#sizes.set(request, size)
        this.#total += chunk.length
        if (size > MAX_BYTES) refuse(tooLarge())
        else if (this.#total > MAX_BYTES_AT_ONCE) refuse(tooMuchAtOnce())
        else chunks.push(chunk)
      }
      source.on('data', take)
      source.on('end', () => resolve(chunks.length === 1 ? (chunks.pop() as Buffer) : Buffer.concat(chunks.splice(0))))
      decompressor?.on('error', () => refuse(new RequestError(`The request body is not valid ${coding}.`)))
      request.on('close', () => request.complete || refuse(new RequestError('The request broke off.')))
    })
  }

  /** Call it once the request has been answered. */
  release(request: IncomingMessage): void {
    this.#total -= this.#sizes.get(request) ?? 0
    this.#sizes.delete(request)
  }
}
