import { runInNewContext } from 'node:vm'
import type { Pattern } from '../types.ts'

/** Whether the pattern occurs in the text; undefined when the search outlasts its limit. */
export function search({
  pattern,
  text,
  limitMs,
}: {
  pattern: Pattern
  text: string
  limitMs: number
}): boolean | undefined {
  try {
    // A script's time limit is the one way to interrupt a match.
    return runInNewContext('new RegExp(source, flags).test(text)', { ...pattern, text }, { timeout: limitMs })
  } catch (error) {
    if ((error as { code?: string }).code === 'ERR_SCRIPT_EXECUTION_TIMEOUT') return undefined
    throw error
  }
}
