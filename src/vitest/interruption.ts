import type { WorkerGlobalState } from 'vitest'

/**
 * Aborts when the run is cancelled. A test's own signal is not enough: when a concurrent test ends, Vitest 4.1 forgets
 * all that started after it, and their agents would go on spending.
 */
export function interruption(): AbortSignal {
  const cancelled = new AbortController()
  const worker: WorkerGlobalState = Reflect.get(globalThis, '__vitest_worker__')
  worker.onCancel(() => cancelled.abort())
  return cancelled.signal
}
