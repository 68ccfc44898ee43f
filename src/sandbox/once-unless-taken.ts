import { codeOf } from '../util/errors.ts'

/** As `once`, for work in a sandbox. When a cluster took that away, the next caller starts it afresh. */
export function onceUnlessTaken<T>(work: () => Promise<T>): () => Promise<T> {
  let result: Promise<T> | undefined
  return () => {
    result ??= work().catch((error: unknown) => {
      if (codeOf(error) === 'SANDBOX_TAKEN') result = undefined
      throw error
    })
    return result
  }
}
