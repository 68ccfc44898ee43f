import { runInNewContext } from 'node:vm'
import { LabError } from '../../util/errors.ts'

/** While a checker holds the thread, the other cases' model calls wait and their clocks run. */
const MAX_BLOCKING_SECONDS = 60

/** Rejects when a checker hangs or the run is cancelled. With 0 seconds there is no time limit. */
export function boundedCheck<T>(check: () => Promise<T>, seconds: number, cancel: AbortSignal): Promise<T> {
  return bounded(() => unblocking(check, seconds), seconds, cancel)
}

/** No timer fires during a synchronous loop. This ends one that comes before the first `await`; nothing can end a later one. */
async function unblocking<T>(work: () => Promise<T>, checkSeconds: number): Promise<T> {
  if (checkSeconds === 0) return work()
  const seconds = Math.min(checkSeconds, MAX_BLOCKING_SECONDS)
  try {
    // Not awaited here, so that only the timeout is caught.
    return runInNewContext('work()', { work }, { timeout: Math.ceil(seconds * 1000) })
  } catch (cause) {
    throw new LabError('CHECK_HUNG', `The checker held the thread for ${seconds} s. Look for an endless loop.`, {
      cause,
    })
  }
}

function bounded<T>(work: () => Promise<T>, seconds: number, cancel: AbortSignal): Promise<T> {
  return new Promise((resolve, reject) => {
    const hung = (): void =>
      reject(new LabError('CHECK_HUNG', `The checker did not end within ${seconds} s (LAB_CHECK_TIMEOUT).`))
    const timer = seconds > 0 ? setTimeout(hung, seconds * 1000) : undefined
    const onCancel = (): void => {
      clearTimeout(timer)
      reject(new LabError('CANCELLED', 'The run was interrupted.'))
    }
    if (cancel.aborted) return onCancel()
    cancel.addEventListener('abort', onCancel)
    work()
      .then(resolve, reject)
      .finally(() => {
        clearTimeout(timer)
        cancel.removeEventListener('abort', onCancel)
      })
  })
}
