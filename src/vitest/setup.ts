import { setFlagsFromString } from 'node:v8'
import { afterAll, beforeAll, expect, type RunnerTestFile } from 'vitest'
import { lab, matchers } from './worker.ts'

// By default V8 lets a long sweep's garbage reach three times its live data before it collects.
setFlagsFromString('--heap-growing-percent=40')

expect.extend(matchers)
// With cases running side by side, the imported `expect.soft` would blame another test and let this checker pass.
Object.assign(expect, { soft: expect })

// biome-ignore lint/correctness/noEmptyPattern: Vitest requires the first parameter to be a pattern
beforeAll(({}, file) => lab().begin(file as RunnerTestFile))

afterAll(() => lab().sweep.close())
