import { formatTokens } from '../../../format.ts'
import type { Used } from '../../model.ts'
import type { Call } from '../../trace/model.ts'

type Metered = Pick<Call, 'usage' | 'latency'>

/** The counts of a reply that was cut short may be those of its start. */
export function qualityOf({ usage, latency }: Metered): Used['quality'] {
  if (usage?.quality === 'estimated') return 'estimated'
  return latency?.stream_err || latency?.cancelled ? 'partial' : 'reported'
}

/** One of a call's counts, marked if the call's usage is an estimate or a floor. */
export function callTokens(call: Metered, count: number | undefined): string {
  return formatTokens(count ?? null, qualityOf(call))
}
