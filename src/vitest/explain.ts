import { join } from 'node:path'
import type { AttemptRecord } from '../results/schema.ts'
import { isLarge } from '../trace/is-large.ts'
import { offload } from '../util/offload.ts'

export interface ExplainInput {
  attemptDir: string
  record: AttemptRecord
  /** Also give the timeline, the transcript and the diff. */
  attach: boolean
}

export interface Annotation {
  message: string
  attachment: { contentType: string; body: string; bodyEncoding: 'base64' }
}

export interface Explanation {
  /** Short lines, for the end of an error's message. */
  summary: string
  annotations: Annotation[]
}

/** Why an attempt failed or errored. */
export async function explainAttempt(input: ExplainInput): Promise<Explanation> {
  if (isLarge(join(input.attemptDir, 'trace'))) {
    return offload(new URL('./explain-failure.ts', import.meta.url), 'explainFailure', input)
  }
  const { explainFailure } = await import('./explain-failure.ts')
  return explainFailure(input)
}
