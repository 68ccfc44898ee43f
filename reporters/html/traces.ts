import { sum } from '../../src/results/collections.ts'
import { traceDirOf } from '../../src/results/layout.ts'
import type { AttemptRecord } from '../../src/results/schema.ts'
import type { StoredResult } from '../../src/results/store.ts'
import { messageOf } from '../../src/util/errors.ts'
import { offload } from '../../src/util/offload.ts'
import { formatKilobytes, plural } from '../format.ts'
import type { DetailInput, PackedDetail } from './detail.ts'
import type { Attempt } from './model.ts'
import type { Packs } from './pack.ts'
import { type Shares, scaleShares, sharesFrom, totalOf } from './shares.ts'

/** Bounds the memory that traces take while they wait for their turn. */
const BATCH = 16

export interface Traces {
  packs: Packs
  of: Map<AttemptRecord, Pick<Attempt, 'shares' | 'detail'>>
  cuts: string[]
}

/** Packs every attempt's trace until `maxBytes` is used. Attempts that did not pass go first, as they get read. */
export async function packTraces(results: readonly StoredResult[], maxBytes: number): Promise<Traces> {
  const inputs = results
    .flatMap(({ dir, attempt_log }) =>
      attempt_log.map((record) => ({ record, traceDir: traceDirOf(dir, record.number) })),
    )
    .sort((a, b) => Number(a.record.status === 'passed') - Number(b.record.status === 'passed'))
  const traces: Traces = { packs: new Map(), of: new Map(), cuts: [] }
  const limit = `the limit of ${formatKilobytes(maxBytes / 1024)}`
  const lost = { unreadable: 0, overLimit: 0 }
  let bytes = 0

  const keep = (packed: PackedDetail | string): Attempt['detail'] => {
    if (typeof packed === 'string') {
      lost.unreadable++
      return { missing: `The trace could not be read. ${packed}` }
    }
    const fresh = [...packed.packs].filter(([id]) => !traces.packs.has(id))
    const size = sum(fresh, ([, text]) => text.length)
    if (bytes + size > maxBytes) {
      lost.overLimit++
      return { missing: `The trace did not fit in ${limit}. "agent-lab show" prints it.` }
    }
    bytes += size
    for (const [id, text] of fresh) traces.packs.set(id, text)
    return { pack: packed.id }
  }

  for (let from = 0; from < inputs.length; from += BATCH) {
    const batch = await Promise.all(inputs.slice(from, from + BATCH).map(read))
    for (const [record, packed] of batch) {
      const traced = typeof packed === 'string' ? sharesFrom(() => 0) : packed.shares
      traces.of.set(record, { shares: fit(traced, record.tokens.total), detail: keep(packed) })
    }
  }
  if (lost.unreadable > 0) {
    traces.cuts.push(`${plural(lost.unreadable, 'trace')} could not be read. Their tokens show as not traced.`)
  }
  if (lost.overLimit > 0) {
    traces.cuts.push(
      `${plural(lost.overLimit, 'trace')} did not fit in ${limit}. Every figure still counts them. Narrow the report with --tool or --scenario to see them.`,
    )
  }
  return traces
}

/** Gives the reason in place of a trace that cannot be read. */
async function read(input: DetailInput): Promise<[AttemptRecord, PackedDetail | string]> {
  const packed = offload<PackedDetail>(new URL('./detail.ts', import.meta.url), 'packDetail', input)
  return [input.record, await packed.catch(messageOf)]
}

/** The stored total is what the tables show, so the parts are made to add up to it. */
function fit(traced: Shares, total: number): Shares {
  const rest = total - totalOf(traced)
  return rest >= 0 ? { ...traced, untraced: traced.untraced + rest } : scaleShares(traced, total)
}
