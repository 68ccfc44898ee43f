import { randomUUID } from 'node:crypto'
import type { ReplyRow } from '../trace/rows.ts'
import { messageOf } from '../util/errors.ts'
import type { Usage } from '../wire/chat.ts'
import type { Failure, ReplyWriter } from '../wire/dialect.ts'
import { toolCall } from '../wire/shared/custom-tool.ts'
import { ask, type Tries } from './ask.ts'
import { type CallEnd, latencyRow, usageRow } from './call-rows.ts'
import type { Exchange } from './exchange.ts'
import { HaltError } from './halt-error.ts'
import type { Outcome, Settle } from './limits.ts'
import type { Prepared } from './prepare.ts'
import { failureOf, judge, type Verdict } from './rejection.ts'
import { Relay } from './relay.ts'
import { outputCap, roughTokens, roughUsage } from './rough-usage.ts'
import type { Session } from './session.ts'
import type { ModelReply } from './types.ts'

/** How long a source may keep its connection open after the reply is over. */
const DRAIN_MS = 1000

/** One admitted call, from asking the source to the rows in the trace. */
export class ModelCall {
  readonly #session: Session
  readonly #exchange: Exchange
  readonly #prepared: Prepared
  readonly #tries: Tries
  readonly #stop = new AbortController()
  #outcome: Outcome = 'lost'
  /** What the limits are charged: the reported usage, or else a guess. */
  #charge: Usage | undefined
  #end: Partial<CallEnd> = {}

  constructor(session: Session, exchange: Exchange, prepared: Prepared) {
    this.#session = session
    this.#exchange = exchange
    this.#prepared = prepared
    this.#tries = { request: prepared.request, startedAt: performance.now(), waitMs: 0, retried: [] }
    exchange.signal.addEventListener('abort', () => this.#stop.abort())
  }

  async run(kind: 'turn' | 'side', settle: Settle): Promise<void> {
    const session = this.#session
    const exchange = this.#exchange
    try {
      const answer = await ask(session, exchange, { kind, signal: this.#stop.signal }, this.#tries)
      if ('action' in answer) exchange.fail(this.#prepared.dialect, this.#follow(answer))
      else await this.#relay(answer)
    } catch (error) {
      if (exchange.signal.aborted) this.#cancelled(0)
      else this.#sourceFailed(error)
    }
    settle(this.#outcome, this.#charge)
    const status = this.#tries.status ?? (this.#end.cancelled ? 499 : 502)
    const end = { status, endedAt: performance.now(), ...this.#end }
    session.recorder.row('usage', usageRow(session, exchange, end))
    session.recorder.row(
      'latency',
      latencyRow(exchange, exchange.pathFor(this.#prepared.dialect.name), this.#tries, end),
    )
  }

  async #relay(reply: ModelReply): Promise<void> {
    const { options, recorder } = this.#session
    const file = `resp-${this.#exchange.seq}.txt`
    const model = this.#prepared.clientModel || options.model
    const writer = this.#prepared.writer({
      id: randomUUID().replaceAll('-', ''),
      model,
      created: Math.floor(Date.now() / 1000),
    })
    const relay = new Relay(this.#exchange, writer, recorder.stream(file), options.secrets)
    const body = reply.body[Symbol.asyncIterator]()
    let row: ReplyRow | undefined
    try {
      await relay.run(body)
      const { usage, error, calls } = relay.reader
      const output = roughTokens(relay.size + calls.size)
      this.#end = { endedAt: performance.now(), firstTokenAt: relay.firstTokenAt, usage }
      this.#charge = usage ?? roughUsage(this.#tries.request, output)
      if (this.#exchange.signal.aborted) this.#cancelled(output)
      else if (error === undefined) row = this.#finish(relay, writer)
      else this.#broke(relay, writer)
    } finally {
      const timer = setTimeout(() => this.#stop.abort(), row ? DRAIN_MS : 0)
      await relay.drain(body)
      clearTimeout(timer)
    }
    if (row) recorder.row('replies', row)
    if (relay.splitSecret) recorder.file(file, joined(relay))
  }

  #finish(relay: Relay, writer: ReplyWriter): ReplyRow {
    const { reader, text, reasoning, cut } = relay
    const { request } = this.#tries
    const { atCap, ...ending } = reader.ending(outputCap(request))
    const thought = { text: reasoning, field: reader.reasoningField, details: reader.reasoningDetails }
    const calls = this.#session.memory.remember(ending.calls, thought, request)
    const named = calls.map((call) => ({ ...call, name: this.#prepared.originalNames.get(call.name) ?? call.name }))
    relay.end(writer.end({ ...ending, calls: named }))
    this.#outcome = 'answered'
    this.#session.replyEnded()
    return {
      seq: this.#exchange.seq,
      ts: new Date().toISOString(),
      text,
      reasoning: reasoning || undefined,
      tool_calls: calls.map((call) => toolCall(call.id, call.name, call.arguments)),
      finish_reason: ending.finish,
      cut: cut || undefined,
      at_cap: atCap || undefined,
    }
  }

  #broke(relay: Relay, writer: ReplyWriter): void {
    const given = failureOf(502, relay.reader.error)
    const code = Number(given.upstream?.code)
    const status = Number.isInteger(code) && code >= 400 && code < 600 ? code : 502
    const verdict = judge({ ...given, status }, this.#session.options)
    const isFault = verdict.action === 'wait' || (verdict.action === 'pass' && relay.size > 0)
    if (isFault) {
      this.#end.broken = given.message
      this.#session.replyBroke(given.message)
    } else if (verdict.action === 'pass') {
      this.#end.rejected = { status: verdict.failure.status, error: { ...given.upstream, message: given.message } }
    }
    if (relay.firstTokenAt === undefined) this.#charge = this.#end.usage
    const failure = isFault ? verdict.failure : this.#follow(verdict)
    if (this.#exchange.started) relay.end(writer.fail(failure))
    else this.#exchange.fail(this.#prepared.dialect, failure)
  }

  /** Acts on a verdict, and gives what to tell the agent. */
  #follow(verdict: Verdict): Failure {
    const { failure } = verdict
    if (verdict.action === 'pass') {
      this.#outcome = 'rejected'
      return failure
    }
    if (verdict.halt.kind === 'quota') this.#end.quota = failure.message
    this.#session.halt(verdict.halt)
    return { ...failure, status: failure.status < 400 ? 502 : failure.status, message: verdict.halt.message }
  }

  /** Hanging up is no way round a limit, but giving up on a provider that is failing costs nothing. */
  #cancelled(outputTokens: number): void {
    this.#end.cancelled = true
    if (this.#tries.retried.at(-1) === this.#tries.status && this.#tries.status !== undefined) return
    this.#outcome = 'answered'
    this.#charge ??= roughUsage(this.#tries.request, outputTokens)
  }

  #sourceFailed(error: unknown): void {
    const halt =
      error instanceof HaltError
        ? error
        : new HaltError('upstream-error', `The model source failed: ${messageOf(error)}`)
    this.#session.halt(halt)
    if (!this.#exchange.started) this.#exchange.fail(this.#prepared.dialect, { status: 502, message: halt.message })
  }
}

/** The reply as one chat completion, in place of a stream whose events spell out a secret between them. */
function joined({ reader, text, reasoning }: Relay): string {
  const { calls, finish, rawUsage } = reader.ending(undefined)
  const tool_calls = calls.map((call) => toolCall(call.id, call.name, call.arguments))
  const message = { role: 'assistant', content: text, reasoning_content: reasoning, tool_calls }
  return JSON.stringify({
    error: reader.error,
    choices: [{ index: 0, message, finish_reason: finish }],
    usage: rawUsage,
  })
}
