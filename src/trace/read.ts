import { existsSync } from 'node:fs'
import { chunksOf, TraceFiles } from './files.ts'
import { rowsIn } from './lines.ts'
import { requestsIn } from './requests.ts'
import type { LatencyRow, ReplyRow, RequestRow, UsageRow, WebRow } from './rows.ts'

/** The scenario's prompts as they were, to tell them from what an agent adds. */
export const PROMPTS_FILE = 'prompts.txt'

/** An attempt's records. The proxy's rows are in order of `seq`. */
export interface Trace {
  requests: RequestRow[]
  usage: UsageRow[]
  latency: LatencyRow[]
  replies: ReplyRow[]
  fetches: WebRow[]
}

/** Reads a plain or a packed trace. A missing file has no rows. */
export async function readTrace(trace: string | TraceFiles): Promise<Trace> {
  const files = typeof trace === 'string' ? await TraceFiles.open(trace) : trace
  const ordered = async <Row extends { seq: number }>(rows: AsyncIterable<Row>): Promise<Row[]> =>
    (await allOf(rows)).sort((a, b) => a.seq - b.seq)
  return {
    requests: await ordered(requestsIn(files)),
    usage: await ordered(files.rows<UsageRow>('usage.jsonl')),
    latency: await ordered(files.rows<LatencyRow>('latency.jsonl')),
    replies: await ordered(files.rows<ReplyRow>('replies.jsonl')),
    fetches: await allOf(files.rows<WebRow>('web.jsonl')),
  }
}

/** The rows of a JSON-lines file that is never packed. */
export async function readRows<Row>(path: string): Promise<Row[]> {
  return existsSync(path) ? allOf(rowsIn<Row>(chunksOf(path), path)) : []
}

async function allOf<Row>(rows: AsyncIterable<Row>): Promise<Row[]> {
  const all: Row[] = []
  for await (const row of rows) all.push(row)
  return all
}

export function bySeq<Row extends { seq: number }>(rows: readonly Row[]): Map<number, Row> {
  return new Map(rows.map((row) => [row.seq, row]))
}

export function isModelCall({ kind }: RequestRow): boolean {
  return kind === 'turn' || kind === 'side'
}
