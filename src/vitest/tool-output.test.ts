import { expect, it } from 'vitest'
import { outputOf } from './tool-output.ts'

const header = (code) =>
  `Chunk ID: 1a2b\nWall time: 0.1 seconds\nProcess exited with code ${code}\nOriginal token count: 2\nOutput:\n`

it.each([
  [`${header(0)}hello\n`, 'hello'],
  [header(2), '(exit 2) (no output)'],
  ['Command: ls\nls\nDirectory: (root)\nOutput: a.txt', 'a.txt'],
  [JSON.stringify({ output: '<untrusted_context>\nOutput: a.txt' }), 'a.txt'],
  ['{"name": "a file that was read"}', '{"name": "a file that was read"}'],
  ['Results\nOutput:\nkept', 'Results\nOutput:\nkept'],
  ['null', 'null'],
])('finds the output in %j', (result, output) => {
  expect(outputOf(result)).toBe(output)
})
