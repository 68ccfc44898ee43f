import fc from 'fast-check'
import { expect, it } from 'vitest'
import { Edges } from './capture.ts'

it('keeps exactly the start and the end, however the output is cut', () => {
  fc.assert(
    fc.property(fc.integer({ min: 1, max: 20 }), fc.array(fc.string({ maxLength: 50 })), (size, chunks) => {
      const edges = new Edges(size)
      for (const chunk of chunks) edges.add(Buffer.from(chunk))
      const all = chunks.join('')
      const cutBytes = Math.max(0, all.length - 2 * size)
      const kept = cutBytes ? `${all.slice(0, size)}\n[${cutBytes} bytes cut]\n${all.slice(-size)}` : all
      expect(edges.result()).toEqual({ bytes: Buffer.from(kept), cutBytes })
    }),
    { seed: 7, numRuns: 300 },
  )
})
