import { createReadStream, existsSync } from 'node:fs'
import { join } from 'node:path'
import { LabError } from '../util/errors.ts'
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

/** A missing file has no rows. */
export async function readTrace(dir: string): Promise<Trace> {
  const ordered = async <Row extends { seq: number }>(name: string): Promise<Row[]> =>
    (await readRows<Row>(join(dir, name))).sort((a, b) => a.seq - b.seq)
  const [requests, usage, latency, replies, fetches] = await Promise.all([
    ordered<RequestRow>('requests.jsonl'),
    ordered<UsageRow>('usage.jsonl'),
    ordered<LatencyRow>('latency.jsonl'),
    ordered<ReplyRow>('replies.jsonl'),
    readRows<WebRow>(join(dir, 'web.jsonl')),
  ])
  return { requests, usage, latency, replies, fetches }
}

/** The rows of a JSON-lines file. A last line that a crash tore is passed over; damage anywhere else is an error. */
export async function readRows<Row>(path: string): Promise<Row[]> {
  if (!existsSync(path)) return []
  const rows: Row[] = []
  let number = 0
  let torn: number | undefined
  for await (const line of linesIn(path)) {
    number++
    if (line.trim() === '') continue
    if (torn) {
      throw new LabError('BAD_TRACE', `${path}, line ${torn}, is not JSON. Remove that line, or run the case again.`)
    }
    try {
      rows.push(JSON.parse(line.trim()))
    } catch {
      torn = number
    }
  }
  return rows
}

/** The `readline` of Node 24 also ends a line at U+2028 and U+2029, which JSON leaves as they are in a string. */
async function* linesIn(path: string): AsyncGenerator<string> {
  let open = ''
  for await (const text of createReadStream(path, 'utf8') as AsyncIterable<string>) {
    const lines = text.split('\n')
    lines[0] = open + lines[0]
    open = lines.pop() ?? ''
    yield* lines
  }
  yield open
}

export function bySeq<Row extends { seq: number }>(rows: readonly Row[]): Map<number, Row> {
  return new Map(rows.map((row) => [row.seq, row]))
}

export function isModelCall({ kind }: RequestRow): boolean {
  return kind === 'turn' || kind === 'side'
}
