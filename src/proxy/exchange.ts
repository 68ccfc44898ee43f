import { once } from 'node:events'
import type { IncomingMessage, OutgoingHttpHeaders, ServerResponse } from 'node:http'
import type { RequestRow } from '../trace/rows.ts'
import type { Dialect, Failure } from '../wire/dialect.ts'
import type { TraceStream } from './recorder.ts'
import type { ProxyState } from './state.ts'

const CREDENTIAL = /authorization|cookie|(key|token|secret)$/
/** A write costs more than all else that is done for an event, so those of a burst go out together. */
const BURST = { ms: 1, chars: 8 * 1024 }

/** One HTTP request from the agent and its answer. All that is sent goes through here, to be scrubbed and recorded. */
export class Exchange {
  readonly seq: number
  readonly ts = new Date().toISOString()
  readonly arrivedAt = performance.now()
  readonly request: IncomingMessage
  readonly url: URL
  /** Aborts when the agent hangs up, or the proxy closes. */
  readonly signal: AbortSignal
  /** The body as the agent sent it, decompressed. */
  body = ''
  bodyBytes = 0
  upstreamHeaders: Record<string, string> | undefined
  readonly #response: ServerResponse
  readonly #state: ProxyState
  readonly #abort = new AbortController()
  readonly #sent: TraceStream
  #recorded = false
  #unsent = ''
  #writtenAt = Number.NEGATIVE_INFINITY
  #writeLater: NodeJS.Timeout | undefined

  constructor(state: ProxyState, seq: number, request: IncomingMessage, response: ServerResponse) {
    this.seq = seq
    this.request = request
    this.url = new URL(`http://proxy/${(request.url ?? '').replace(/^\/+/, '')}`)
    this.signal = this.#abort.signal
    this.#response = response
    this.#state = state
    this.#sent = state.recorder.stream(`agent-resp-${seq}.txt`)
    response.on('close', () => response.writableEnded || this.abort())
  }

  get started(): boolean {
    return this.#response.headersSent
  }

  abort(): void {
    this.#abort.abort()
  }

  /** Writes the row of `requests.jsonl` and the agent's request. Only the first call counts. */
  record(row: Omit<RequestRow, 'seq' | 'ts' | 'method' | 'path' | 'body'>, bodyJson?: Buffer): void {
    if (this.#recorded) return
    this.#recorded = true
    const { seq, ts, request, bodyBytes } = this
    const path = this.pathFor(row.kind === 'probe' ? undefined : row.dialect)
    const whole = { seq, ts, method: request.method ?? '', path, client_bytes: bodyBytes, ...row }
    this.#state.recorder.row('requests', whole, bodyJson)
    if (this.body) this.#state.recorder.file(`agent-req-${seq}.txt`, this.body)
    this.body = ''
  }

  pathFor(dialect: Dialect['name'] | undefined): string {
    return this.url.pathname + (dialect && dialect !== this.#state.protocol.name ? ` (from ${dialect})` : '')
  }

  head(status: number, contentType: string, headers?: OutgoingHttpHeaders): void {
    if (this.signal.aborted) return
    this.#response.writeHead(status, { 'content-type': contentType, 'cache-control': 'no-cache', ...headers })
  }

  /** Resolves once the agent can take more. */
  async send(text: string): Promise<void> {
    if (this.signal.aborted) return
    this.#unsent += text
    const isInBurst = performance.now() - this.#writtenAt < BURST.ms && this.#unsent.length < BURST.chars
    if (isInBurst) this.#writeLater ??= setTimeout(() => this.#write('write'), BURST.ms)
    else this.#write('write')
    if (!this.#response.writableNeedDrain) return
    await once(this.#response, 'drain', { signal: this.signal }).catch(() => this.abort())
  }

  end(text: string): void {
    this.#unsent += text
    this.#write('end')
  }

  json(status: number, body: unknown, headers?: OutgoingHttpHeaders): void {
    this.head(status, 'application/json', headers)
    this.end(JSON.stringify(body))
  }

  fail(dialect: Dialect, failure: Failure): void {
    const headers: OutgoingHttpHeaders = {}
    if (failure.retryAfterS !== undefined) headers['retry-after'] = String(Math.ceil(failure.retryAfterS))
    if (this.#state.faults.summary.halt) headers['x-should-retry'] = 'false'
    this.json(failure.status, dialect.errorBody(failure), headers)
  }

  close(): void {
    const { seq, ts, request, upstreamHeaders } = this
    clearTimeout(this.#writeLater)
    if (!this.#response.writableEnded) this.#response.destroy()
    this.#sent.close()
    this.#state.recorder.row('exchanges', {
      seq,
      ts,
      url: (request.url ?? '').replace(/([?&]key=)[^&]*/g, '$1REDACTED'),
      headers: redact(request.headers),
      status: this.started ? this.#response.statusCode : 499,
      upstream_headers: upstreamHeaders && redact(upstreamHeaders),
    })
  }

  #write(how: 'write' | 'end'): void {
    clearTimeout(this.#writeLater)
    this.#writeLater = undefined
    if (this.signal.aborted) return
    const clean = this.#state.scrubber.whole(this.#unsent)
    this.#unsent = ''
    this.#writtenAt = performance.now()
    this.#response[how](clean)
    this.#sent.write(clean)
  }
}

function redact<Value>(headers: Record<string, Value>): Record<string, Value | string> {
  return Object.fromEntries(
    Object.entries(headers).map(([name, value]) => [name, CREDENTIAL.test(name) ? 'REDACTED' : value]),
  )
}
