import { brief } from '../../../scenario/check-failure.ts'
import type { Attempt } from '../../../scenario/types.ts'
import { messageOf } from '../../../util/errors.ts'
import { readCandidateFailure } from '../candidate/log.ts'
import { parseExact } from '../json.ts'
import { mismatch } from '../mismatch.ts'
import { ANSWER_FILE } from '../record.ts'
import type { ContractOptions } from '../types.ts'
import { checkTruth } from '../validate.ts'

/** What is wrong with the answer; nothing when it is right. */
export async function answerFaults({ answer }: ContractOptions, attempt: Attempt): Promise<string[]> {
  const truth: unknown = typeof answer === 'function' ? await answer(attempt) : answer
  checkTruth(truth)
  const failure = await readCandidateFailure(attempt.traceDir)
  if (failure) return [failure]
  const text = await attempt.work.text(ANSWER_FILE)
  let given: unknown
  try {
    given = parseExact(text)
  } catch (error) {
    return [`${ANSWER_FILE} is not JSON: ${brief(messageOf(error))}`]
  }
  const difference = mismatch(truth, given)
  return difference ? [`${ANSWER_FILE}: ${difference}`] : []
}
