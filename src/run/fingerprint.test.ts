import { symlinkSync } from 'node:fs'
import { join } from 'node:path'
import { expect, it } from 'vitest'
import { tempProject } from '../testing/temp-project.ts'
import { toolFingerprint } from './fingerprint.ts'

it('covers the files at every depth, and follows no link', async () => {
  const { dir } = tempProject({ 'a/lib/x': '1', 'b/lib/x': '1', 'c/lib/x': '2' })
  symlinkSync('..', join(dir, 'b/lib/up'))
  const [a, b, c] = await Promise.all(['a', 'b', 'c'].map((name) => toolFingerprint({ dirs: [join(dir, name)] })))
  expect(b).toBe(a)
  expect(c).not.toBe(a)
})
