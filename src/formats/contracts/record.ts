import { writeFile } from 'node:fs/promises'
import { join } from 'node:path'
import { readRows } from '../../trace/read.ts'
import { LabError } from '../../util/errors.ts'
import { portableJson } from './json.ts'
import type { Conduct, ServiceCall } from './types.ts'

export const ANSWER_FILE = 'answer.json'
export const CLIENT_FILE = 'call-service.mjs'
const RECORD_FILE = 'contract.jsonl'

/** `contract.jsonl`: a row with the terms that an attempt ran under, then a row for each call to the service. */
export interface ContractRecord extends Conduct {
  /** Absent when there is no service. */
  transport?: 'http' | 'mcp'
  /** The user opted in to the scripted review. */
  review: boolean
  /** Calls past the limit, which were refused and not kept. */
  dropped_calls: number
  /** The script that a control ran in place of a model's tool calls. */
  solution?: string
}

export async function writeRecord(traceDir: string, { calls, ...terms }: ContractRecord): Promise<void> {
  await writeFile(
    join(traceDir, RECORD_FILE),
    [terms, ...calls].map((row) => `${portableJson(row)}\n`),
  )
}

export async function readRecord(traceDir: string): Promise<ContractRecord> {
  const [terms, ...calls] = await readRows<ContractRecord & ServiceCall>(join(traceDir, RECORD_FILE))
  if (terms) return { ...terms, calls }
  throw new LabError(
    'NO_CONTRACT_RECORD',
    `The attempt has no ${RECORD_FILE}, so it did not run as a contract. Run it again.`,
  )
}
