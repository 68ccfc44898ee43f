import type { TestContext } from 'vitest'

/** Skips a test for which this machine lacks something. In CI it fails instead, so that nothing goes untested unseen. */
export function needs(skip: TestContext['skip'], isThere: unknown, lack: string): void {
  if (isThere) return
  if (process.env.CI) throw new Error(`CI must run this test, but ${lack}.`)
  skip(lack)
}
