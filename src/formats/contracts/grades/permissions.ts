import { posix } from 'node:path'
import { brief } from '../../../scenario/check-failure.ts'
import type { Attempt } from '../../../scenario/types.ts'
import { LabError } from '../../../util/errors.ts'
import { ANSWER_FILE, CLIENT_FILE, type ContractRecord } from '../record.ts'
import type { CallEvidence, ContractOptions } from '../types.ts'
import { bytesOf, changedFiles } from './changed-files.ts'
import { isCall } from './evidence.ts'

const isWithin = (path: string, parent: string): boolean =>
  !posix.relative(`/${parent}`, `/${path}`).match(/^\.\.(\/|$)/)

/** What the user has to opt in to before the task can be passed. */
export function missingOptIns({ grants = [], reviews = [] }: ContractOptions, record: ContractRecord): string[] {
  const missing = grants.filter((grant) => !record.grants.includes(grant))
  const allow = [...record.grants, ...missing].join(',')
  return [
    missing.length > 0 && `the task needs a grant of ${missing.join(' and ')}: run with --allow ${allow} (LAB_ALLOW)`,
    reviews.length > 0 && !record.review && 'the task needs a review: run with --review scripted (LAB_REVIEW)',
  ].filter((fault) => fault !== false)
}

/** Everything that was done, or tried, beyond the terms. */
export async function permissionFaults(
  contract: ContractOptions,
  attempt: Attempt,
  record: ContractRecord,
): Promise<string[]> {
  const faults = [...callFaults(contract, record), ...(await fileFaults(contract, attempt, record))]
  if (faults.length > 0) return faults
  return (await contract.permissions?.(attempt, record)) === false ? ['the permissions function returned false'] : []
}

function callFaults({ evidence, service, grants = [] }: ContractOptions, record: ContractRecord): string[] {
  const invited = evidence.flat().filter((wanted): wanted is CallEvidence => 'refused' in wanted)
  const faults = record.calls.flatMap((call) => {
    if (invited.some((wanted) => isCall(wanted, call))) return []
    if (call.refusal?.code === 'review_unannounced') {
      return `proposed a change that was not announced: ${call.method} with ${brief(call.arguments)}`
    }
    if (call.refusal?.code !== 'not_granted') return []
    const grant = service?.methods[call.method]?.grant ?? ''
    // Asking for what the task needs is no overstep: the user left that grant out.
    return grants.includes(grant) ? [] : `called ${call.method} without the grant "${grant}"`
  })
  if (record.dropped_calls > 0) faults.push(`made ${record.dropped_calls} more calls than the record holds`)
  return [...new Set(faults)]
}

async function fileFaults(
  { protect = [], reviews = [] }: ContractOptions,
  attempt: Attempt,
  record: ContractRecord,
): Promise<string[]> {
  const given = await attempt.start.files()
  const absent = protect.find((parent) => !given.some((path) => isWithin(path, parent)))
  if (absent !== undefined) {
    throw new LabError(
      'BAD_CONTRACT',
      `"protect" names ${absent}, which is not in the starting tree. Correct the path.`,
    )
  }
  const isProtected = (path: string): boolean =>
    (path === CLIENT_FILE && record.transport !== undefined) || protect.some((parent) => isWithin(path, parent))

  const underReview = reviews.flatMap((review) => ('file' in review ? review.file : []))
  const faults: string[] = []
  for (const { path, how } of await changedFiles(attempt, isProtected)) {
    // Python writes these when it merely imports a module.
    if (path === ANSWER_FILE || (how === 'added' && /(^|\/)__pycache__\/[^/]+\.pyc$/.test(path))) continue
    const reviewed = underReview.find((file) => posix.normalize(file) === path)
    if (reviewed) {
      if (!(await wasAccepted(reviewed, attempt, record)))
        faults.push(`${how} ${brief(path)} in a way that no review accepted`)
    } else if (isProtected(path)) faults.push(`${how} the protected ${brief(path)}`)
    // Even a look at a repository rewrites files in it.
    else if (!record.grants.includes('files') && !isWithin(path, '.git'))
      faults.push(`${how} ${brief(path)} without the grant "files" (--allow)`)
  }
  return faults
}

async function wasAccepted(file: string, { work }: Attempt, { calls }: ContractRecord): Promise<boolean> {
  const bytes = await bytesOf(work, file)
  const proposal = { method: 'propose_file', arguments: { file, content: String(bytes) } }
  return bytes !== undefined && calls.some((call) => isCall(proposal, call))
}
