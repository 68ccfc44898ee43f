import type { Usage } from '../chat.ts'
import type { Delta, Ending, Finish } from '../dialect.ts'
import { type Fields, fieldsOf, isFields, stringOf } from '../json.ts'
import { CallCollector } from './call-collector.ts'
import { chunkParser, MAX_HELD_CHARS } from './chunk-parser.ts'
import { mergeDetails, REASONING_FIELDS, type ReasoningField, reasoningOf } from './reasoning.ts'
import { readUsage } from './usage.ts'

const FAILED = new Set(['error', 'insufficient_system_resource', 'aborted', 'abort', 'network_error'])
const CAPPED = new Set(['length', 'max_tokens', 'model_length'])

export function choiceOf(chunk: Fields): Fields {
  return fieldsOf(Array.isArray(chunk.choices) ? chunk.choices[0] : undefined)
}

/** Reads a chat-completions reply, streamed or whole, from text that may be split anywhere. */
export class ReplyReader {
  /** Set once the reply has failed: the upstream's error, or a message. */
  error: unknown
  /** The upstream has said that the reply is over. */
  done = false
  usage: Usage | undefined
  /** Where this upstream puts reasoning, and so where it expects it back. */
  reasoningField: ReasoningField | undefined
  readonly reasoningDetails: Fields[] = []
  readonly calls = new CallCollector()

  #deltas: Delta[] = []
  #rawUsage: Fields | undefined
  #finishReason = ''
  #sawChoice = false
  readonly #parser = chunkParser({
    chunk: (chunk) => this.#read(chunk),
    done: () => {
      this.done ||= this.error === undefined
    },
    error: (error) => this.#fail(error),
  })

  feed(text: string): Delta[] {
    if (this.error === undefined) this.#parser.feed(text)
    return this.#take()
  }

  /** Call when no more text will come. `cause` is why, if the connection failed. */
  end(cause?: string): Delta[] {
    if (this.error === undefined) this.#parser.end()
    if (!this.#finishReason) this.#fail(`The reply broke off before it was finished${cause ? `: ${cause}` : ''}.`)
    return this.#take()
  }

  /** `cap` is the most output tokens that the request allowed. */
  ending(cap: number | undefined): Ending & { atCap: boolean } {
    const atCap = cap !== undefined && (this.usage?.completion ?? 0) >= cap
    const capped = CAPPED.has(this.#finishReason)
    const calls = this.calls.finish(capped || atCap)
    let finish: Finish = calls.length ? 'tool_calls' : 'stop'
    if (this.#finishReason === 'content_filter') finish = 'content_filter'
    else if (capped || calls.some(({ truncated }) => truncated)) finish = 'length'
    return { calls, finish, usage: this.usage, rawUsage: this.#rawUsage, atCap }
  }

  #take(): Delta[] {
    if (this.done && !this.#sawChoice) this.error ??= 'The reply has no choices.'
    const deltas = this.#deltas
    this.#deltas = []
    return deltas
  }

  #fail(error: unknown): void {
    if (!this.done) this.error ??= error
  }

  #read(chunk: Fields): void {
    if (this.error !== undefined || this.done) return
    const choice = choiceOf(chunk)
    const raw = chunk.usage ?? choice.usage
    const usage = isFields(raw) ? readUsage(raw) : undefined
    if (usage) [this.usage, this.#rawUsage] = [usage, fieldsOf(raw)]

    const reason = stringOf(choice.finish_reason).toLowerCase()
    const error = chunk.error || choice.error || (chunk.object === 'error' && chunk)
    if (error || FAILED.has(reason)) {
      this.#fail(error || `The reply ended with the finish reason "${reason}".`)
      return
    }
    this.#finishReason ||= reason
    const delta = choice.delta ?? choice.message
    this.#sawChoice ||= isFields(delta) || reason !== ''
    this.#deltas.push(this.#deltaOf(fieldsOf(delta), chunk))
  }

  #deltaOf(delta: Fields, chunk: Fields): Delta {
    if (Array.isArray(delta.tool_calls)) this.calls.add(delta.tool_calls)
    if (this.calls.size > MAX_HELD_CHARS) this.#fail('The tool calls are over 64 MiB.')
    if (Array.isArray(delta.reasoning_details)) mergeDetails(this.reasoningDetails, delta.reasoning_details)
    const reasoning = reasoningOf(delta)
    if (reasoning) this.reasoningField ??= REASONING_FIELDS.find((field) => delta[field])
    const text = Array.isArray(delta.content)
      ? delta.content.map((part) => stringOf(fieldsOf(part).text)).join('')
      : stringOf(delta.content)
    // A model that declines says why in `refusal`, in place of its content.
    return { text: text || stringOf(delta.refusal), reasoning, chunk }
  }
}
