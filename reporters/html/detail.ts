import { join } from 'node:path'
import type { AttemptRecord } from '../../src/results/schema.ts'
import { buildTranscript } from '../../src/results/transcript.ts'
import { bySeq, readTrace, type Trace } from '../../src/trace/read.ts'
import { readPart } from '../file-part.ts'
import { timelineOf } from '../timeline.ts'
import { callShares } from './call-shares.ts'
import type { Call, Detail } from './model.ts'
import { type Packs, pack, Shared } from './pack.ts'
import { Pieces } from './pieces.ts'
import { addShares, type Shares } from './shares.ts'

const LOGS = ['stdout.log', 'stderr.log', 'contract.jsonl', 'mcp.jsonl']
const LOG_BYTES = 64_000
const REPLY_BYTES = 64_000
const DIFF_BYTES = 200_000
const AGENT_BODY_BYTES = 8_000_000

export interface DetailInput {
  traceDir: string
  record: AttemptRecord
}

export interface PackedDetail {
  /** The pack that holds the `Detail`. */
  id: string
  packs: Packs
  /** Of the calls whose usage is known. */
  shares: Shares
}

/** Everything that the page shows of one attempt's trace. Runs on the pool. */
export async function packDetail({ traceDir, record }: DetailInput): Promise<PackedDetail> {
  const trace = await readTrace(traceDir)
  if (trace.requests.length === 0 && record.orchestration.model_calls > 0)
    throw new Error('Its folder is gone or empty.')
  const { steps, tools } = buildTranscript(trace)
  const pieces = new Pieces()
  const calls = await callsOf(trace, traceDir, pieces)
  const logs = await Promise.all(
    LOGS.map(async (name) => {
      const part = await readPart(join(traceDir, name), 'end', LOG_BYTES)
      return part ? [{ name, ...part }] : []
    }),
  )
  const detail: Omit<Detail, 'transcript'> = {
    timeline: timelineOf(steps, record),
    calls,
    pieces: pieces.all,
    fetches: trace.fetches,
    answer: record.answer,
    diff: await readPart(join(traceDir, 'work.diff'), 'start', DIFF_BYTES),
    logs: logs.flat(),
  }
  const packs: Packs = new Map()
  const id = pack(packs, { ...detail, transcript: { steps, tools: new Shared(tools) } })
  return { id, packs, shares: addShares(calls.flatMap(({ shares }) => shares ?? [])) }
}

async function callsOf(trace: Trace, traceDir: string, pieces: Pieces): Promise<Call[]> {
  const [usage, latency] = [bySeq(trace.usage), bySeq(trace.latency)]
  const calls: Call[] = []
  for (const { body, unadapted, ...request } of trace.requests) {
    const { seq } = request
    const agentBody = await readObject(join(traceDir, `agent-req-${Number(seq)}.txt`))
    calls.push({
      request,
      body: body && pieces.split(body),
      agentBody: agentBody && pieces.split(agentBody),
      reply: await readPart(join(traceDir, `resp-${Number(seq)}.txt`), 'start', REPLY_BYTES),
      usage: usage.get(seq),
      latency: latency.get(seq),
      shares: callShares(body, usage.get(seq)),
    })
  }
  return calls
}

/** An agent may send anything. The page says where to find what is not a JSON object, or is too large. */
async function readObject(path: string): Promise<object | undefined> {
  const part = await readPart(path, 'start', AGENT_BODY_BYTES)
  try {
    const value = JSON.parse(part?.text ?? '')
    return value?.constructor === Object ? value : undefined
  } catch {
    return undefined
  }
}
