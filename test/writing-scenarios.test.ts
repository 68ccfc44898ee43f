import { readFileSync } from 'node:fs'
import { expect, it } from 'vitest'
import { tempProject } from '../src/testing/temp-project.ts'

const page = readFileSync(new URL('../docs/writing-scenarios.md', import.meta.url), 'utf8')
const samples = Object.fromEntries(
  [...page.matchAll(/^```\w+ title="(.+?)"\n(.*?)^```$/gms)].map(([, path, content]) => [path, content]),
)

it('names a file for every sample of the page', () => {
  expect(Object.keys(samples)).toHaveLength(page.match(/^```\w/gm).length)
})

it('verifies the samples as they are printed', async () => {
  const { exitCode, output } = await tempProject(samples).lab(['verify'])
  expect(exitCode, output).toBe(0)
  expect(output).toMatch(/Tests +8 passed \(8\)/)
  expect(output).toContain("names.txt was changed, line 1: expected 'pear', received 'apple'")
  expect(output).toContain('fetches: expected GET /api/latest (2xx), received none')
  expect(output).toContain("`node check.cjs`, line 1: expected '42', received '38'")
})
