import type { IncomingMessage } from 'node:http'
import { RequestError } from '../wire/shared/request-error.ts'
import { decompressorFor } from './compression.ts'

const MAX_BYTES = 64 * 2 ** 20

function tooLarge(): RequestError {
  return new RequestError('The request is over 64 MiB, the most that the proxy takes.', 413)
}

/** Rejects with a `RequestError` as soon as the body is known to be unusable, and discards the rest of it. */
export async function readBody(request: IncomingMessage): Promise<Buffer> {
  if (Number(request.headers['content-length']) > MAX_BYTES) throw tooLarge()
  const coding = request.headers['content-encoding'] ?? 'identity'
  const decompressor = decompressorFor(coding)
  if (!decompressor && coding !== 'identity') {
    throw new RequestError(`The proxy cannot read the content encoding "${coding}". Use gzip, or none.`, 415)
  }
  return new Promise((resolve, reject) => {
    const source = decompressor ? request.pipe(decompressor) : request
    const chunks: Buffer[] = []
    let size = 0
    const refuse = (error: RequestError): void => {
      chunks.length = 0
      request.unpipe().resume()
      decompressor?.destroy()
      reject(error)
    }
    source.on('data', (chunk: Buffer) => {
      size += chunk.length
      if (size <= MAX_BYTES) chunks.push(chunk)
      else if (size - chunk.length <= MAX_BYTES) refuse(tooLarge())
    })
    source.on('end', () => resolve(Buffer.concat(chunks.splice(0))))
    decompressor?.on('error', () => refuse(new RequestError(`The request body is not valid ${coding}.`)))
    request.on('close', () => request.complete || refuse(new RequestError('The request broke off.')))
  })
}
