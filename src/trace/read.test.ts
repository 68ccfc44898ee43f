import { writeFileSync } from 'node:fs'
import { join } from 'node:path'
import { expect, it } from 'vitest'
import { tempTree } from '../scenario/testing/temp-tree.ts'
import { makeTrace, writeTrace } from '../testing/results.ts'
import { readTrace } from './read.ts'

it('reads rows in order of seq, whatever order the calls ended in', async () => {
  const [dir, trace] = [await tempTree(), makeTrace()]
  await writeTrace(dir, { ...trace, usage: trace.usage.toReversed() })
  expect(await readTrace(dir)).toEqual(trace)
})

it('gives no rows for a folder that is not there', async () => {
  const trace = await readTrace(join(await tempTree(), 'gone'))
  expect(trace).toEqual({ requests: [], usage: [], latency: [], replies: [], fetches: [] })
})

it.each([
  ['a torn last line', '{"seq":1}\n{"seq":2}\n{"seq":3,"te'],
  ['a BOM, CRLF and empty lines', '\ufeff{"seq":1}\r\n\r\n{"seq":2}\r\n\r\n'],
  ['the end of a read', `{"seq":1,"text":"${'é'.repeat(100_000)}"}\n{"seq":2}`],
  ['a line separator inside a string', '{"seq":1,"text":"a\u2028b\u2029c"}\n{"seq":2}\n'],
])('reads past %s', async (_, text) => {
  const dir = await tempTree()
  writeFileSync(join(dir, 'replies.jsonl'), text)
  expect((await readTrace(dir)).replies.map(({ seq }) => seq)).toEqual([1, 2])
})

it('names damage in the middle of a file', async () => {
  const dir = await tempTree()
  writeFileSync(join(dir, 'usage.jsonl'), '{"seq":1}\n{"se\n{"seq":3}\n')
  await expect(readTrace(dir)).rejects.toThrow(/usage\.jsonl, line 2, is not JSON/)
})
