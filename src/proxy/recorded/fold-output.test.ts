import { expect, it } from 'vitest'
import { foldOutput } from './fold-output.ts'

it.each([
  ['Wall time: 0.0110 seconds', 'Wall time: <duration>'],
  ['real\t0m1.204s', 'real\t<duration>'],
  ['"duration_seconds": 0.31, "durationMs":12', '"duration_seconds": <duration>, "durationMs":<duration>'],
  ['Process running with session ID 4821', 'Process running with session ID <id>'],
  ['[main 3f9a2c1] Fix', '[main <id>] Fix'],
  ['<Row object at 0x7f3a2c1d9e50>', '<Row object at <address>>'],
  ['/tmp/a/tmp/tmp.txeFxUqiPR /scratch/tmpq_3zk8wn.py', '<tmp>/tmp/<tmp> /scratch/<tmp>.py'],
  ['{"nickname":"Darwin"}', '{"nickname":"<id>"}'],
  ['host=ci-7 | os=Linux 6.8.0-45-generic (x64) | node=v24.1.0', '<machine> | os=<machine> | <machine>'],
  ['Original token count: 84', 'Original token count: <count>'],
])('folds %s', (text, folded) => {
  expect(foldOutput(text)).toBe(folded)
})

it.each(['Process exited with code 1', '3 passed, 12 skipped', 'total 123456', 'id 7, a decade, 5 states', 'v1.2s'])(
  'leaves %s',
  (text) => {
    expect(foldOutput(text)).toBe(text)
  },
)

it.each(['1', 'a', '1.', 'id: ', 'duration'])('finishes on a million of %j', (unit) => {
  expect(foldOutput(`${unit.repeat(1_000_000)} in 2 ms`)).toMatch(/ in <duration>$/)
})
