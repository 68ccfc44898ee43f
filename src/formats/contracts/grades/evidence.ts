import { join } from 'node:path'
import { brief } from '../../../scenario/check-failure.ts'
import type { Attempt } from '../../../scenario/types.ts'
import { readText } from '../../../util/text.ts'
import { contains } from '../json.ts'
import { mismatch } from '../mismatch.ts'
import type { ContractRecord } from '../record.ts'
import type { CallEvidence, ContractOptions, Evidence, ServiceCall } from '../types.ts'

/** Each piece of evidence that is not on record. */
export async function evidenceFaults(
  { evidence }: ContractOptions,
  attempt: Attempt,
  record: ContractRecord,
): Promise<string[]> {
  const faults = await Promise.all(evidence.map((wanted) => lacking(wanted, attempt, record)))
  return faults.filter((fault) => fault !== undefined)
}

export function isCall(wanted: CallEvidence, call: ServiceCall): boolean {
  return (
    call.method === wanted.method &&
    call.refusal?.code === wanted.refused &&
    // A call that the attempt's end cut short has neither.
    (call.refusal !== undefined || call.result !== undefined) &&
    (wanted.arguments === undefined || !mismatch(wanted.arguments, call.arguments)) &&
    (wanted.result === undefined || !mismatch(wanted.result, call.result, true))
  )
}

async function lacking(wanted: Evidence, attempt: Attempt, record: ContractRecord): Promise<string | undefined> {
  if (typeof wanted === 'function') {
    return (await wanted(attempt, record)) === false ? 'a function in the evidence returned false' : undefined
  }
  if ('fetched' in wanted) {
    const { fetched, status = 200 } = wanted
    const found = attempt.fetches.some((row) => row.status === status && !mismatch(fetched, row.path))
    return found ? undefined : `no request for ${brief(fetched)} was answered with ${status}`
  }
  if ('toolCall' in wanted) {
    const { toolCall, output = '' } = wanted
    const calls = await toolCallsOf(attempt, record)
    if (calls.some((call) => mentions(call.arguments, toolCall) && mentions(call.result, output))) return undefined
    return `no tool call with ${brief(toolCall)} ${output ? `gave ${brief(output)}` : 'was completed'}`
  }
  let from = 0
  for (const step of [wanted].flat()) {
    const index = record.calls.findIndex((call, at) => at >= from && isCall(step, call))
    if (index < 0) return describe(step, record.calls[from - 1])
    from = index + 1
  }
  return undefined
}

/** A control calls no model: the script that it ran is its one tool call. */
async function toolCallsOf(
  attempt: Attempt,
  { solution }: ContractRecord,
): Promise<readonly { arguments: unknown; result?: string }[]> {
  if (solution === undefined) return attempt.toolCalls
  return [{ arguments: solution, result: await readText(join(attempt.traceDir, 'stdout.log')) }]
}

function mentions(value: unknown, pattern: string | RegExp): boolean {
  return contains(
    value,
    (part) =>
      typeof part === 'string' && (typeof pattern === 'string' ? part.includes(pattern) : part.search(pattern) >= 0),
  )
}

function describe(wanted: CallEvidence, after: ServiceCall | undefined): string {
  const call = `no call to ${wanted.method}${wanted.arguments === undefined ? '' : ` with ${brief(wanted.arguments)}`}`
  const success = wanted.result === undefined ? 'succeeded' : `gave ${brief(wanted.result)}`
  return `${call} ${wanted.refused ? `was refused as ${wanted.refused}` : success}${after ? ` after ${after.method}` : ''}`
}
