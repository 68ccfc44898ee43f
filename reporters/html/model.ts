/** What the report holds. The page only lays it out: every leaderboard figure arrives worked out. */
import type { Row } from '../../src/results/leaderboard.ts'
import type { AttemptRecord, Result, Spend, Status } from '../../src/results/schema.ts'
import type { Transcript } from '../../src/results/transcript.ts'
import type { LatencyRow, RequestRow, UsageRow, WebRow } from '../../src/trace/rows.ts'
import type { FilePart } from '../file-part.ts'
import type { Section, Table } from '../section.ts'
import type { Timeline } from '../timeline.ts'
import type { Shares } from './shares.ts'

export interface Report {
  boards: Board[]
  /** What was left out of the file. */
  cuts: string[]
}

/** The tools that ran under the same conditions. */
export interface Board extends Section {
  /** `tables` with every column. */
  fullTables: Table[]
  source: Result['source']
  /** Marks, in every view, results that no real model gave. */
  badge?: string
  ranked: boolean
  counts: Row['counts']
  scenarios: string[]
  /** The scenarios whose reference fails here. */
  broken: string[]
  entrants: Entrant[]
}

type Standing = 'tool' | 'labels' | 'counts' | 'out_of' | 'first_try' | 'tokens' | 'tokens_quality' | 'cost'

export interface Entrant extends Pick<Row, Standing> {
  /** Its name with its marks, as in the tables. */
  label: string
  /** Of its first tries, where a model was sampled. */
  interval?: [low: number, high: number]
  /** Add up to `tokens`. */
  shares: Shares
  cases: Case[]
}

/** `judged` and `ungraded` cases ran, but have no pass mark. */
export type State = Status | 'judged' | 'ungraded'

export interface Case extends Pick<Result, 'scenario' | 'trial' | 'trials' | 'check' | 'version' | 'runtime'> {
  /** Its folder, below the data folder. */
  id: string
  state: State
  /** Over its counted attempts. */
  spend: Pick<Spend, 'tokens' | 'tokens_quality' | 'cost'>
  attempts: Attempt[]
}

export interface Attempt {
  /** Its folder, below the data folder. */
  id: string
  state: State
  record: Omit<AttemptRecord, 'answer'>
  /** Add up to the record's tokens. */
  shares: Shares
  /** The pack that holds its `Detail`, or why there is none. */
  detail: { pack: string } | { missing: string }
}

/** An attempt's trace, unpacked when it is first shown. */
export interface Detail {
  transcript: Transcript
  timeline: Timeline
  calls: Call[]
  /** What the calls' bodies are made of, each once. */
  pieces: unknown[]
  fetches: WebRow[]
  answer?: string
  diff?: FilePart
  /** The end of each. */
  logs: (FilePart & { name: string })[]
}

/** A JSON object's fields in order. A list's items, and any other value, are positions in `pieces`. */
export type SplitBody = [field: string, value: number | number[]][]

export interface Call {
  request: Omit<RequestRow, 'body'>
  body?: SplitBody
  /** The request as the agent sent it, before it was translated and the model and sampling were set. */
  agentBody?: SplitBody
  /** The model's bytes. */
  reply?: FilePart
  usage?: UsageRow
  latency?: LatencyRow
  /** Absent when its usage is unknown. */
  shares?: Shares
}

/** Starts a string that stands for the pack whose id follows. */
export const PACK_MARK = '\0'
