import { requireMessageSize } from './reader.ts'

const HEADER_BYTES = 9

/** On the wire: the type (1 byte), the channel (4), the payload's length (4) and the payload. */
export interface Frame {
  type: number
  id: number
  payload: Buffer
}

export function bytesOf({ type, id, payload }: Frame): Buffer {
  const bytes = Buffer.allocUnsafe(HEADER_BYTES + payload.length)
  bytes.writeUInt8(type)
  bytes.writeUInt32BE(id, 1)
  bytes.writeUInt32BE(payload.length, 5)
  bytes.set(payload, HEADER_BYTES)
  return bytes
}

/** Takes bytes that are cut anywhere. It awaits nothing, since every piece of a model's reply passes through it twice. */
export function frameParser(onFrame: (frame: Frame) => void): (bytes: Buffer) => void {
  let held: Buffer[] = []
  let missing = HEADER_BYTES
  return (bytes) => {
    held.push(bytes)
    missing -= bytes.length
    if (missing > 0) return
    let rest = held.length > 1 ? Buffer.concat(held) : bytes
    for (;;) {
      const size = HEADER_BYTES + (rest.length < HEADER_BYTES ? 0 : requireMessageSize(rest.readUInt32BE(5)))
      missing = size - rest.length
      if (missing > 0) break
      onFrame({ type: rest.readUInt8(), id: rest.readUInt32BE(1), payload: rest.subarray(HEADER_BYTES, size) })
      rest = rest.subarray(size)
    }
    held = rest.length > 0 ? [rest] : []
  }
}
