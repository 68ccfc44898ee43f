import type { LatencyRow, UsageRow } from '../trace/rows.ts'
import type { Usage } from '../wire/chat.ts'
import type { Tries } from './ask.ts'
import type { Exchange } from './exchange.ts'
import type { Session } from './session.ts'

export interface CallEnd {
  /** The source's status; 502 when it gave none, and 499 when the agent hung up before it did. */
  status: number
  endedAt: number
  firstTokenAt?: number
  usage?: Usage
  broken?: string
  quota?: string
  rejected?: LatencyRow['rejected']
  cancelled?: boolean
}

export function usageRow({ options }: Session, exchange: Exchange, { status, usage }: CallEnd): UsageRow {
  const row = { seq: exchange.seq, ts: new Date().toISOString(), status }
  if (!usage) return { ...row, quality: 'unknown' }
  const mark = exchange.upstreamHeaders?.['x-lab-usage-quality']
  return {
    ...row,
    quality: options.source.kind === 'scripted' || mark === 'estimated' ? 'estimated' : 'reported',
    prompt_tokens: usage.prompt,
    completion_tokens: usage.completion,
    total_tokens: usage.prompt + usage.completion,
    cached_tokens: usage.cached,
    cache_write_tokens: usage.cacheWrite,
    reasoning_tokens: usage.reasoning,
    cost_usd: usage.costUsd,
  }
}

export function latencyRow({ seq, ts }: Exchange, path: string, tries: Tries, end: CallEnd): LatencyRow {
  const since = (at: number): number => rounded(Math.max(0, at - tries.startedAt - tries.waitMs))
  return {
    seq,
    ts,
    path,
    status: end.status,
    ttfb_ms: since(end.firstTokenAt ?? end.endedAt),
    total_ms: since(end.endedAt),
    retry_after_s: tries.retryAfterS,
    cancelled: end.cancelled || undefined,
    rejected: end.rejected,
    ...(tries.retried.length && { wait_ms: rounded(tries.waitMs), retried: tries.retried }),
    ...(end.broken && { stream_err: true, stream_err_msg: end.broken }),
    ...(end.quota && { quota_err: true, quota_err_msg: end.quota }),
  }
}

function rounded(ms: number): number {
  return Math.round(ms * 10) / 10
}
