import { expect, it } from 'vitest'
import { testPaths } from './test-paths.ts'

it.each([
  'test/a.js',
  'pkg/abs_test.go',
  'app/tests.py',
  'src/a.spec.tsx',
  'lib/a_spec.rb',
  'spec.js',
  'fixtures/pad.txt',
  'pkg/test-data/a.json',
  'src/snapshots/parse.snap',
])('takes %s for a test or its data', (path) => {
  expect(testPaths()(path)).toBe(true)
})

it.each(['src/spec.js', 'pkg/spec.py', 'openapi_spec.go', 'api.spec.yaml', 'src/latest.js', 'snapshots/store.go'])(
  'takes %s for code',
  (path) => {
    expect(testPaths()(path)).toBe(false)
  },
)
