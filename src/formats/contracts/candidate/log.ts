import { writeFile } from 'node:fs/promises'
import { join } from 'node:path'
import { readRows } from '../../../trace/read.ts'

const LOG_FILE = 'candidate.jsonl'

/** A line that was exchanged or, last of all, how the candidate broke the protocol. */
export type LogRow = { from: 'harness' | 'candidate'; line: string } | { failure: string }

export async function writeCandidateLog(traceDir: string, rows: readonly LogRow[]): Promise<void> {
  await writeFile(
    join(traceDir, LOG_FILE),
    rows.map((row) => `${JSON.stringify(row)}\n`),
  )
}

export async function readCandidateFailure(traceDir: string): Promise<string | undefined> {
  return (await readRows<{ failure?: string }>(join(traceDir, LOG_FILE))).at(-1)?.failure
}
