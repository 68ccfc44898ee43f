import { existsSync } from 'node:fs'
import { join } from 'node:path'
import { bySeq, PROMPTS_FILE, readTrace } from '../../trace/read.ts'
import type { LatencyRow, ReplyRow, UsageRow } from '../../trace/rows.ts'
import { LabError } from '../../util/errors.ts'
import { readText } from '../../util/text.ts'
import { excerptOf, hidden, shortened } from './excerpt.ts'
import { type Line, lineReader, linesOf } from './lines.ts'
import { askedIn } from './question.ts'
import type { RecordedCall } from './recording.ts'
import { placesIn, uses } from './values.ts'

/** The calls that the model answered or rejected. Those that broke off or were abandoned are left out. */
export async function callsOfTrace(dir: string): Promise<RecordedCall[]> {
  if (!existsSync(join(dir, 'requests.jsonl'))) {
    throw new LabError('BAD_TRACE', `${dir} has no requests.jsonl, so it cannot be replayed. Run the case again.`)
  }
  const trace = await readTrace(dir)
  const [replies, usage, latency] = [bySeq(trace.replies), bySeq(trace.usage), bySeq(trace.latency)]
  const prompts = linesOf(await readText(join(dir, PROMPTS_FILE)).catch(() => ''))
  const userLine = (line: Line): string => (prompts.some(({ hash }) => hash === line.hash) ? shortened : hidden)(line)
  const read = lineReader()
  const calls: { call: RecordedCall; lines: Line[] }[] = []

  for (const { seq, kind, body, unadapted } of trace.requests) {
    const request = unadapted ?? body
    if (!request || (kind !== 'turn' && kind !== 'side')) continue
    const row = replies.get(seq)
    const reply = row ? replyOf(row, dir) : await rejectionOf(latency.get(seq), dir)
    if (!reply) continue
    const { question, news, tools, lines } = askedIn(request, kind, read)
    const opens = kind === 'turn' && !calls.some(({ call }) => call.tools && call.thread === question.thread)
    const shown = kind === 'turn' ? excerptOf(news, userLine).join('\n') : ''
    const call = { ...question, shown, tools: opens ? tools : undefined, reply, usage: usageOf(usage.get(seq)) }
    calls.push({ call, lines })
  }
  return withValues(calls)
}

function replyOf(
  { seq, text, reasoning, tool_calls, finish_reason, cut }: ReplyRow,
  dir: string,
): RecordedCall['reply'] {
  if (cut) throw new LabError('BAD_TRACE', `Reply ${seq} in ${dir} is too long for a recording. Choose another run.`)
  const calls = tool_calls.map(({ id, function: called }) => ({ id, ...called }))
  return { text: text || undefined, reasoning, calls: calls.length > 0 ? calls : undefined, finish: finish_reason }
}

async function rejectionOf(row: LatencyRow | undefined, dir: string): Promise<RecordedCall['reply'] | undefined> {
  if (!row || row.cancelled) return undefined
  const { seq, status, rejected } = row
  if (rejected) return { status: rejected.status, error: JSON.stringify({ error: rejected.error }) }
  return status >= 400 ? { status, error: await readText(join(dir, `resp-${seq}.txt`)) } : undefined
}

function usageOf(row: UsageRow | undefined): RecordedCall['usage'] {
  if (row?.prompt_tokens === undefined) return undefined
  return {
    prompt: row.prompt_tokens,
    completion: row.completion_tokens ?? 0,
    cached: row.cached_tokens || undefined,
    cache_write: row.cache_write_tokens || undefined,
    reasoning: row.reasoning_tokens || undefined,
    estimated: row.quality === 'estimated' || undefined,
  }
}

/** Notes each value at the first request that holds it, if the model used it afterwards and had not made it up. */
function withValues(calls: { call: RecordedCall; lines: Line[] }[]): RecordedCall[] {
  const written = calls.map(({ call: { reply } }) =>
    'finish' in reply ? [reply.text, ...(reply.calls ?? []).map((each) => each.arguments)].join('\n') : '',
  )
  const seen = new Set<string>()
  return calls.map(({ call, lines }, position) => {
    const values = [...(call.kind === 'turn' ? placesIn(lines) : [])].filter(({ value }) => {
      if (seen.has(value)) return false
      seen.add(value)
      return written.findIndex((text) => uses(text, value)) >= position
    })
    return values.length > 0 ? { ...call, values } : call
  })
}
