import { createHash } from 'node:crypto'
import * as fs from 'node:fs'
import * as promises from 'node:fs/promises'
import { join } from 'node:path'
import fc from 'fast-check'
import { afterEach, expect, it, vi } from 'vitest'
import { tempTree } from '../scenario/testing/temp-tree.ts'
import { makeTrace, writeTrace } from '../testing/results.ts'
import { packTrace, unpackTrace, withPlainFiles } from './convert.ts'
import { TraceFiles } from './files.ts'
import { packOf } from './pack/write.ts'
import { readTrace } from './read.ts'

vi.mock('node:fs/promises', async (original) => {
  const real = await original()
  return { ...real, rm: vi.fn(real.rm), rename: vi.fn(real.rename) }
})
afterEach(() => void vi.resetAllMocks())

const PACK = 'calls-1.pack'
const noise = (seed, outputLength) => createHash('shake256', { outputLength }).update(String(seed)).digest()
const contents = (dir) =>
  Object.fromEntries(fs.readdirSync(dir).map((name) => [name, fs.readFileSync(join(dir, name), 'latin1')]))
const talk = (length) =>
  makeTrace({
    turns: Array.from({ length }, (_, at) => ({
      calls: [{ name: 'bash', arguments: { at }, result: noise(at, 1000).toString('hex') }],
    })),
  })

async function stored(trace = talk(3)) {
  const dir = await tempTree()
  await writeTrace(dir, trace, { 'resp-1.txt': 'data: héllo\n\n', 'stdout.log': 'done' })
  return dir
}

it('gives back the same bytes, whatever they are', async () => {
  const part = fc.oneof(
    fc.uint8Array({ maxLength: 300 }).map(Buffer.from),
    fc.string({ unit: 'binary' }).map(Buffer.from),
    fc.tuple(fc.nat(3), fc.nat(30_000)).map(([seed, length]) => noise(seed, length)),
    fc.tuple(fc.nat(255), fc.nat(30_000)).map(([byte, length]) => Buffer.alloc(length, byte)),
  )
  const names = ['requests.jsonl', 'retries.jsonl', 'agent-req-1.txt', 'req-10.txt', 'resp-2.txt', 'stdout.log']
  const files = fc.dictionary(fc.constantFrom(...names), fc.array(part, { maxLength: 8 }).map(Buffer.concat))
  const large = {
    'req-10.txt': noise(1, 2 ** 21 + 5),
    'agent-req-1.txt': noise(1, 2 ** 18),
    'resp-2.txt': noise(2, 2 ** 20),
  }
  await fc.assert(
    fc.asyncProperty(files, async (given) => {
      const dir = await tempTree()
      for (const [name, bytes] of Object.entries(given)) fs.writeFileSync(join(dir, name), bytes)
      const before = contents(dir)
      if (await packTrace(dir)) expect(fs.readdirSync(dir).filter((name) => name !== 'stdout.log')).toEqual([PACK])
      await unpackTrace(dir)
      expect(contents(dir)).toEqual(before)
    }),
    { seed: 14, numRuns: 60, examples: [[large]] },
  )
})

it('grows with the conversation, on disk and when read', async () => {
  const [short, long] = [await stored(talk(10)), await stored(talk(100))]
  await Promise.all([short, long].map(packTrace))
  const size = (dir) => fs.statSync(join(dir, PACK)).size
  expect(size(long)).toBeLessThan(12 * size(short))
  const trace = await readTrace(long)
  expect(trace).toEqual(talk(100))
  expect(new Set(trace.requests.flatMap(({ body }) => body.messages)).size).toBe(200)
})

it('keeps a history once that grows inside one string', async () => {
  const dir = await tempTree()
  const history = noise(1, 100_000).toString('hex')
  for (let seq = 1; seq <= 100; seq++) {
    fs.writeFileSync(join(dir, `agent-req-${seq}.txt`), JSON.stringify({ seq, input: history.slice(0, seq * 2000) }))
  }
  const table = packOf(fs.readdirSync(dir), (name) => [fs.readFileSync(join(dir, name))])
  let bytes = 0
  for await (const chunk of table) bytes += chunk.length
  expect(bytes).toBeLessThan(130_000)
})

it.each([
  ['packing', packTrace, async () => {}],
  ['unpacking', unpackTrace, packTrace],
])('loses nothing wherever %s stops', async (_, convert, prepare) => {
  const real = await vi.importActual('node:fs/promises')
  const before = contents(await stored())
  let stopped = 0
  for (let steps = 0; stopped === steps; steps++) {
    for (const finish of [[unpackTrace], [packTrace, unpackTrace]]) {
      const dir = await stored()
      await prepare(dir)
      let left = steps
      const made = []
      for (const [name, step] of Object.entries({ rm: promises.rm, rename: promises.rename })) {
        vi.mocked(step).mockImplementation((...args) =>
          left-- > 0 ? made[made.push(real[name](...args)) - 1] : Promise.reject(new Error('killed')),
        )
      }
      await convert(dir).catch(() => (stopped = steps + 1))
      await Promise.all(made)
      vi.resetAllMocks()
      expect(await readTrace(dir)).toEqual(talk(3))
      for (const step of finish) await step(dir)
      expect(contents(dir)).toEqual(before)
    }
  }
  expect(stopped).toBeGreaterThan(3)
})

it('reads the start of a packed file', async () => {
  const dir = await stored()
  await packTrace(dir)
  const files = await TraceFiles.open(dir)
  expect(await files.start('resp-1.txt', 9)).toEqual({ text: 'data: hé', cutBytes: 5 })
  expect(await files.start('resp-2.txt')).toBeUndefined()
})

it('lends plain files, and takes them back', async () => {
  const dir = await stored()
  const plain = contents(dir)
  await packTrace(dir)
  const packed = contents(dir)
  expect(await withPlainFiles(dir, async () => contents(dir))).toEqual({ ...plain, ...packed })
  expect(contents(dir)).toEqual(packed)
})

it.each([
  ['cut short', (bytes) => bytes.subarray(0, -9)],
  ['empty', () => ''],
  ['changed in a block', (bytes) => bytes.fill(0, 20, 24)],
  ['changed in its index', (bytes) => bytes.fill(0, bytes.length - 40, bytes.length - 36)],
])('names a pack that is %s, and keeps it', async (_, damage) => {
  const dir = await stored()
  await packTrace(dir)
  fs.writeFileSync(join(dir, PACK), damage(fs.readFileSync(join(dir, PACK))))
  const before = contents(dir)
  await expect(readTrace(dir)).rejects.toThrow(`${PACK} is damaged`)
  await expect(unpackTrace(dir)).rejects.toThrow(`${PACK} is damaged`)
  expect(contents(dir)).toEqual(before)
})

it('writes no file outside the trace', async () => {
  const dir = await tempTree({ 'trace/stdout.log': '' })
  await promises.writeFile(
    join(dir, 'trace', PACK),
    packOf(['../result.json'], () => [Buffer.from('{}')]),
  )
  await expect(unpackTrace(join(dir, 'trace'))).rejects.toThrow('no file of a trace')
  expect(fs.readdirSync(dir)).toEqual(['trace'])
})

it('reads a trace that is packed after it was opened', async () => {
  const dir = await stored()
  const before = contents(dir)
  const [first, second] = [await TraceFiles.open(dir), await TraceFiles.open(dir)]
  await packTrace(dir)
  const rows = []
  for await (const row of first.rows('requests.jsonl')) rows.push(row)
  expect(rows).toHaveLength(before['requests.jsonl'].trim().split('\n').length)
  expect((await second.start('resp-1.txt')).text).toBe('data: héllo\n\n')
})
