import type { ChatRequest, DialectName, Usage } from './chat.ts'
import type { Fields } from './json.ts'

/** What one upstream chunk adds to a reply. Tool calls come whole, with the `Ending`. */
export interface Delta {
  text: string
  reasoning: string
  /** The upstream's own chunk, for the fields that only a chat client can use. */
  chunk: Fields
}

export interface Call {
  id: string
  name: string
  /** A JSON object, unless `truncated`. */
  arguments: string
  truncated: boolean
  /** The upstream's other fields on the call, such as a signature. */
  extra: Fields
}

export type Finish = 'stop' | 'length' | 'tool_calls' | 'content_filter'

export interface Ending {
  calls: Call[]
  finish: Finish
  usage?: Usage
  /** The upstream's own usage object. */
  rawUsage?: Fields
}

export interface Failure {
  status: number
  message: string
  /** The failures that clients know how to recover from. */
  reason?: 'overflow' | 'quota'
  retryAfterS?: number
  /** The upstream's own error object. */
  upstream?: Fields
}

/** Renders one reply. Each method gives the text to send next, which may be empty. */
export interface ReplyWriter {
  readonly contentType: string
  start(): string
  delta(delta: Delta): string
  /** Something harmless that resets the client's idle timer. */
  keepAlive(): string
  end(ending: Ending): string
  /** Ends a reply of which a part has been sent. */
  fail(failure: Failure): string
}

export interface ReplyMeta {
  /** Unique to the reply. */
  id: string
  model: string
  /** Seconds since 1970. */
  created: number
}

export interface Translation {
  request: ChatRequest
  dropped: Set<string>
  writer(meta: ReplyMeta): ReplyWriter
}

export interface Dialect {
  readonly name: DialectName
  /** Throws a `RequestError`. */
  translate(body: unknown, url: URL): Translation
  errorBody(failure: Failure): unknown
}
