import { isDeepStrictEqual } from 'node:util'
import type { LatencyRow, UsageRow } from '../trace/rows.ts'
import type { Usage } from '../wire/chat.ts'
import type { Exchange } from './exchange.ts'
import type { CallResult } from './limits.ts'
import { pinnedIn } from './pin.ts'
import type { Prepared } from './prepare.ts'
import type { ProxyState } from './state.ts'
import type { Tries } from './tries.ts'

export interface CallEnd {
  /** The source's status; 502 when it gave none, and 499 when the agent hung up before it did. */
  status: number
  result: CallResult
  endedAt: number
  firstTokenAt?: number
  usage?: Usage
  costUsd?: number
  broken?: string
  quota?: string
  rejected?: LatencyRow['rejected']
  cancelled?: boolean
}

/** Where the upstream speaks chat, the row holds what was sent. Otherwise that has a file, beside the chat shape. */
export function recordRequest({ recorder, chatWriter }: ProxyState, exchange: Exchange, prepared: Prepared): void {
  const { kind, dialect, protocol, request, outgoing, dropped } = prepared
  const isChat = protocol.name === 'chat'
  const row = {
    kind,
    dialect: dialect.name,
    protocol: protocol.name,
    client_model: prepared.clientModel,
    dropped: dropped.length > 0 ? dropped : undefined,
    unadapted: isChat && !isDeepStrictEqual(outgoing.body, request) ? request : undefined,
  }
  exchange.record(row, isChat ? outgoing.bytes() : chatWriter.bytesOf(request))
  if (!isChat) recorder.file(`req-${exchange.seq}.txt`, outgoing.bytes())
}

export function recordCall(
  state: ProxyState,
  exchange: Exchange,
  prepared: Prepared,
  tries: Tries,
  end: CallEnd,
): void {
  const { source, sampling } = state.options
  const { body, applied } = tries.outgoing
  state.recorder.row('usage', usageRow(state, exchange, end))
  state.recorder.row('latency', {
    ...latencyRow(exchange, exchange.pathFor(prepared.dialect.name), tries, end),
    ...(source.kind === 'upstream' && sampling === 'greedy' && { pinned: pinnedIn(body, prepared.protocol.samplers) }),
    ...(applied.length > 0 && { adapted: applied.map(({ change }) => change) }),
  })
}

function usageRow({ options }: ProxyState, exchange: Exchange, { status, usage, costUsd }: CallEnd): UsageRow {
  const row = { seq: exchange.seq, ts: new Date().toISOString(), status }
  if (!usage) return { ...row, quality: 'unknown', cost_usd: costUsd }
  const mark = exchange.upstreamHeaders?.['x-lab-usage-quality']
  return {
    ...row,
    quality: options.source.kind === 'scripted' || mark === 'estimated' ? 'estimated' : 'reported',
    prompt_tokens: usage.prompt,
    completion_tokens: usage.completion,
    total_tokens: usage.prompt + usage.completion,
    cached_tokens: usage.cached,
    cache_write_tokens: usage.cacheWrite,
    cache_write_1h_tokens: usage.cacheWriteHour,
    reasoning_tokens: usage.reasoning,
    cost_usd: costUsd,
  }
}

function latencyRow({ seq, ts }: Exchange, path: string, tries: Tries, end: CallEnd): LatencyRow {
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
    unanswered: (end.cancelled && end.result === 'lost') || undefined,
    ...(tries.waitMs > 0 && { wait_ms: rounded(tries.waitMs) }),
    ...(tries.retried.length && { retried: tries.retried }),
    ...(end.broken && { stream_err: true, stream_err_msg: end.broken }),
    ...(end.quota && { quota_err: true, quota_err_msg: end.quota }),
  }
}

function rounded(ms: number): number {
  return Math.round(ms * 10) / 10
}
