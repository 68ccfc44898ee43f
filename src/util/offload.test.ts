import { threadId } from 'node:worker_threads'
import { expect, it } from 'vitest'
import { offload } from './offload.ts'

const module = new URL('../testing/offloaded.ts', import.meta.url)

it('runs a TypeScript function on another thread', async () => {
  const reply = await offload(module, 'double', 21)
  expect(reply.value).toBe(42)
  expect(reply.threadId).not.toBe(threadId)
})

it('rejects with what the function threw', async () => {
  await expect(offload(module, 'refuse', 'no')).rejects.toThrow('no')
})
