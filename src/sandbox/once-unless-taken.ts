import { codeOf } from '../util/errors.ts'

const CLUSTERS_OWN = ['SANDBOX_TAKEN', 'PULL_FAILED', 'CLUSTER_FAILED']

/** As `once`, for work in a sandbox. When a cluster took that away or could not give it, the next caller starts it afresh. */
export function onceUnlessTaken<T>(work: () => Promise<T>): () => Promise<T> {
  let result: Promise<T> | undefined
  return () => {
    result ??= work().catch((error: unknown) => {
      if (CLUSTERS_OWN.includes(codeOf(error) ?? '')) result = undefined
      throw error
    })
    return result
  }
}
