import type { Duplex } from 'node:stream'
import type { ChatRequest, Usage } from '../wire/chat.ts'

export interface ModelReply {
  status: number
  /** Names in lower case. */
  headers: Record<string, string>
  /** Chat-completions bytes, not compressed: server-sent events or one JSON document. */
  body: AsyncIterable<Uint8Array>
}

/** Where replies come from. The proxy treats all three kinds alike. */
export interface ModelSource {
  readonly kind: 'upstream' | 'scripted' | 'recorded'
  /** Throws a `HaltError` to end the attempt. */
  complete(request: ChatRequest, call: { kind: 'turn' | 'side'; signal: AbortSignal }): Promise<ModelReply>
}

export type HaltKind =
  | 'turns'
  | 'tokens'
  | 'cost'
  | 'budget'
  | 'rate-limit'
  | 'upstream-error'
  | 'unreachable'
  | 'quota'
  | 'key-refused'
  | 'request-rejected'
  | 'diverged'
  | 'timeout'
  | 'storage'

/** Why the proxy will serve no more calls. The message names the cause and the fix. */
export interface Halt {
  kind: HaltKind
  message: string
}

/** Dollars that all the attempts of a sweep draw on. */
export interface Budget {
  readonly limitUsd: number
  spentUsd: number
}

export interface ProxyOptions {
  source: ModelSource
  model: string
  sampling: 'greedy' | 'native'
  traceDir: string
  /** The last `seq` of a trace that is in the folder already. */
  afterSeq?: number
  /** The token that clients must send. Without one, any is accepted. */
  token?: string
  /** Values to scrub from everything written and from everything passed to the client. */
  secrets: readonly string[]
  limits: { maxTurns?: number; maxTokens?: number; maxCostUsd?: number }
  budget?: Budget
  /** What a call cost, or undefined when that is unknown. */
  price?: (usage: Usage) => number | undefined
  /** The agent offers tools on every turn, so even a first call without any is a side call. */
  expectsTools?: boolean
  /** The longest that one call waits out 429 and 5xx replies. */
  maxWaitMs: number
  /** For a proxy that outlives any one agent: a provider's fault is reported here, and later calls are still served. */
  onFault?: (fault: Halt) => void
}

export interface StartedProxy extends AsyncDisposable {
  /** Serves HTTP on a connection that came from a sandbox. */
  accept(connection: Duplex): void
  /** Serves on loopback as well, and gives the origin. Port 0 picks a free one. */
  listen(port: number): Promise<string>
  /** Resolves when the agent has to be stopped; stays pending if it never has. */
  readonly halted: Promise<Halt>
  /**
   * Time so far, a wait in progress included, during which at least one call waited out a 429 or 5xx, or
   * waited for other attempts' calls to settle the budget.
   */
  waitedMs(): number
  /** Ends calls in flight and flushes the trace. Safe to call twice. */
  close(): Promise<ProxySummary>
}

export interface ProxySummary {
  halt?: Halt
  /** The message of the first reply that broke off. */
  brokenStream?: string
}
