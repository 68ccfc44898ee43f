import { expect, it } from 'vitest'
import { foldVolatile } from './fold-volatile.ts'

it.each([
  ['Today is Friday, 2026-07-10.', 'Today is <date>.'],
  ['[Fri 2026-12-25 11:19 UTC] Hi', '[<date>] Hi'],
  ['at 2026-12-25T11:17:52.215Z,', 'at <date>,'],
  ['Date: Fri Dec 25 2026', 'Date: <date>'],
  ['Friday, December 25, 2026 at 1:05 PM', '<date>'],
  ['25 December 2026 or 12/25/2026', '<date> or <date>'],
  ['began 11:17:52', 'began <time>'],
  ['now=1798197472215', 'now=<time>'],
  ['session b1826971-6CEA-4112-8468-460cc0ddc353', 'session <id>'],
  ['session 20261225_111713_f80aff', 'session <id>'],
  ['call_Ab3dE9xyz and toolu_01ABCDEF', '<id> and <id>'],
  ['host=3f2a9c81d0be', 'host=<id>'],
  ['in /tmp/lab-x7Yq2/work/a.txt.', 'in <tmp>/work/a.txt.'],
  ['~/projects/-tmp-lab-x7Yq2-work/memory', '~/projects/<tmp>/memory'],
  ['/private/var/folders/zz/ab_c1/T/lab-1/work', '<tmp>/work'],
  ['PATH=/bin:/scratch/u/agent-lab-x7Yq2b/bin', 'PATH=/bin:<tmp>/bin'],
  ['/tmp/job/7/agent-lab-x7Yq2b/work', '<tmp>/work'],
  ['/mnt/my files/agent-lab-x7Yq2b/work', '/mnt/my files/<tmp>/work'],
  ['~/projects/-scratch-u-agent-lab-x7Yq2b-work/memory', '~/projects/<tmp>/memory'],
  ['http://127.0.0.1:43211/v1 localhost:80', 'http://<loopback>/v1 <loopback>'],
])('folds %s', (text, folded) => {
  expect(foldVolatile(text)).toBe(folded)
  expect(foldVolatile(folded)).toBe(folded)
})

it.each([
  'version 2026.9.6 of node v24.16.0',
  'call_function, req_headers and src/tmp/cache.ts',
  'a total of 123456 in 16:9, at main.go:12:5',
  'You may 2026 times',
])('leaves %s', (text) => {
  expect(foldVolatile(text)).toBe(text)
})

it.each(['1', 'a', 'call_', '/tmp/.', ' ', '(/a', '/-'])('finishes on a million of %j', (unit) => {
  expect(foldVolatile(`${unit.repeat(1_000_000)} 2026-01-02`)).toMatch(/ <date>$/)
})
