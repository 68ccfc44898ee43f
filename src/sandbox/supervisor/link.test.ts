import { PassThrough, Readable, Transform } from 'node:stream'
import { buffer } from 'node:stream/consumers'
import { setImmediate } from 'node:timers/promises'
import fc from 'fast-check'
import { expect, it } from 'vitest'
import { FRAME, WINDOW_BYTES } from './channel.ts'
import { Link } from './link.ts'
import { ProtocolError } from './protocol.ts'

/** A pipe that cuts what passes into pieces of these sizes, in turn. */
function choppyPipe(sizes) {
  let turn = 0
  const pipe = new Transform({
    readableObjectMode: true,
    transform(chunk, _, done) {
      for (let at = 0; at < chunk.length; ) {
        const size = sizes[turn++ % sizes.length]
        pipe.push(chunk.subarray(at, at + size))
        at += size
      }
      done()
    },
  })
  return pipe
}

function connect(onChannel, sizes = [65_536]) {
  const [up, down] = [choppyPipe(sizes), choppyPipe(sizes)]
  new Link({ input: down, output: up, side: 'supervisor', onChannel })
  return new Link({ input: up, output: down, side: 'harness', onChannel() {} })
}

function frame([type, id, payload, length = payload.length]) {
  const header = Buffer.alloc(9)
  header.writeUInt8(type)
  header.writeUInt32BE(id, 1)
  header.writeUInt32BE(length, 5)
  return Buffer.concat([header, Buffer.from(payload)])
}

const failureAfter = (frames) =>
  new Link({ input: Readable.from(frames.map(frame)), output: new PassThrough(), side: 'harness', onChannel() {} })
    .closed

it('keeps channels apart and whole, however the bytes are cut', async () => {
  const length = fc.oneof(fc.nat(100), fc.constantFrom(WINDOW_BYTES - 1, WINDOW_BYTES, 2 * WINDOW_BYTES + 1))
  const cuts = fc.array(fc.integer({ min: 1, max: 12 }), { maxLength: 5 }).map((small) => [...small, 20_000])
  await fc.assert(
    fc.asyncProperty(fc.array(length, { minLength: 1, maxLength: 4 }), cuts, async (lengths, sizes) => {
      const link = connect((channel) => channel.pipe(channel), sizes)
      const sent = lengths.map((bytes, index) => Buffer.alloc(bytes, `channel ${index} of ${bytes};`))
      const echoed = await Promise.all(sent.map((bytes) => buffer(link.open(null).end(bytes))))
      return echoed.every((bytes, index) => bytes.equals(sent[index]))
    }),
    { seed: 7, numRuns: 40 },
  )
})

it('holds back a channel that nobody reads, and no other', async () => {
  const link = connect((channel, size) => channel.end(Buffer.alloc(size)))
  const unread = link.open(20 * WINDOW_BYTES)
  expect(await buffer(link.open(20 * WINDOW_BYTES))).toHaveLength(20 * WINDOW_BYTES)
  await setImmediate()
  expect(unread.readableLength).toBe(WINDOW_BYTES)
})

it.each([
  ['a length of 4 GiB', [[FRAME.data, 2, '', 2 ** 32 - 1]], 'too long'],
  ["one of our own channels' numbers", [[FRAME.open, 1, '0']], 'cannot be opened'],
  ['a request that is not JSON', [[FRAME.open, 2, '{']], 'not JSON'],
  [
    'more than the window',
    [
      [FRAME.open, 2, '0'],
      [FRAME.data, 2, Buffer.alloc(WINDOW_BYTES + 1)],
    ],
    'not asked for',
  ],
  [
    'channels without end',
    Array.from({ length: 5000 }, (_, index) => [FRAME.open, 2 * index, '0']),
    'cannot be opened',
  ],
])('closes on %s', async (_, frames, cause) => {
  expect((await failureAfter(frames)).message).toContain(cause)
})

it('meets any frames with a protocol error and nothing worse', async () => {
  const payload = fc.oneof(fc.json({ maxDepth: 1 }), fc.uint8Array({ maxLength: 6 }))
  const anyFrame = fc.oneof(
    {
      weight: 9,
      arbitrary: fc.tuple(
        fc.nat(6),
        fc.constantFrom(2, 2, 4, 1),
        payload.map((it) => Buffer.from(it)),
      ),
    },
    { weight: 1, arbitrary: fc.tuple(fc.nat(255), fc.nat(), payload, fc.nat()) },
  )
  await fc.assert(
    fc.asyncProperty(fc.array(anyFrame, { maxLength: 12 }), async (frames) => {
      expect(await failureAfter([[FRAME.open, 2, '0'], ...frames])).toBeInstanceOf(ProtocolError)
    }),
    { seed: 7, numRuns: 300 },
  )
})
