import type { Result } from '../src/results/schema.ts'

export const RESULT_ARTIFACT = 'agent-lab:result'

/** The note on a case that a shard skips. */
export const OTHER_SHARD = 'in another shard'

/** How a decided case reaches the reporter. It survives blobs and their merging. */
export interface ResultArtifact {
  type: typeof RESULT_ARTIFACT
  result: Result
  /** False when there is nothing new to write. */
  write: boolean
}

declare module 'vitest' {
  interface TestArtifactRegistry {
    agentLabResult: ResultArtifact
  }
}
