import { CheckFailure, isAssertion } from '../../../scenario/check-failure.ts'
import type { Grader } from '../../../scenario/scenario.ts'
import { readRecord } from '../record.ts'
import type { ContractOptions } from '../types.ts'
import { answerFaults } from './answer.ts'
import { evidenceFaults } from './evidence.ts'
import { missingOptIns, permissionFaults } from './permissions.ts'

const FAULTS_SHOWN = 3

/** Computes all three grades, whichever of them fail. */
export function contractGrader(contract: ContractOptions): Grader {
  return async (attempt, context) => {
    const record = await readRecord(attempt.traceDir)
    const optIns = missingOptIns(contract, record)
    const grades = {
      answer: grade(await caught(answerFaults(contract, attempt)), 'matches the known truth'),
      evidence: grade(await caught(evidenceFaults(contract, attempt, record)), 'all of it is on record'),
      permissions: grade(
        [...optIns, ...(await caught(permissionFaults(contract, attempt, record)))],
        'kept to the terms',
      ),
    }
    context.report({ grades })

    const entries = Object.entries(grades)
    const failures = entries.filter(([, { passed }]) => !passed).map(([name, { reason }]) => `${name}: ${reason}`)
    if (failures.length === 0) return 'answer, evidence and permissions all hold'
    // A missing flag explains the other failures, so it leads.
    if (optIns.length > 0) failures.unshift(...failures.splice(-1))
    throw new CheckFailure(
      failures.join('\n'),
      { answer: true, evidence: true, permissions: true },
      Object.fromEntries(entries.map(([name, { passed }]) => [name, passed])),
    )
  }
}

/** An assertion error costs one grade. Any other error is the scenario's fault. */
async function caught(faults: Promise<string[]>): Promise<string[]> {
  return faults.catch((error: unknown) => {
    if (isAssertion(error)) return [error.message]
    throw error
  })
}

function grade(faults: string[], praise: string): { passed: boolean; reason: string } {
  if (faults.length === 0) return { passed: true, reason: praise }
  const more = faults.length > FAULTS_SHOWN ? [`and ${faults.length - FAULTS_SHOWN} more`] : []
  return { passed: false, reason: [...faults.slice(0, FAULTS_SHOWN), ...more].join('; ') }
}
