import { afterAll, beforeAll, expect, type RunnerTestFile } from 'vitest'
import { lab, matchers } from './worker.ts'

expect.extend(matchers)
// With cases running side by side, the imported `expect.soft` would blame another test and let this checker pass.
Object.assign(expect, { soft: expect })

// biome-ignore lint/correctness/noEmptyPattern: Vitest requires the first parameter to be a pattern
beforeAll(async ({}, file) => {
  const { sweep, context } = lab()
  const cases = lab().select(file as RunnerTestFile)
  if (context.mode !== 'regrade') await sweep.boot(cases)
})

afterAll(() => lab().sweep.close())
