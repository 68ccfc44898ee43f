import type { UsageRow } from '../../../../src/trace/rows.ts'
import { formatTokens } from '../../../format.ts'

/** One of a call's counts, marked if the call's usage is an estimate. */
export function callTokens(usage: UsageRow | undefined, count: number | undefined): string {
  return formatTokens(count ?? null, usage?.quality === 'estimated' ? 'estimated' : 'reported')
}
