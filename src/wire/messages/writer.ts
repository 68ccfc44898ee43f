import type { Usage } from '../chat.ts'
import type { Call, Finish, ReplyMeta, ReplyWriter } from '../dialect.ts'
import type { Fields } from '../json.ts'
import { EVENT_STREAM, namedEvent } from '../shared/sse.ts'
import { wholeWriter } from '../shared/whole-writer.ts'
import { messagesError } from './error.ts'

const STOP_REASONS: Record<Finish, string> = {
  stop: 'end_turn',
  length: 'max_tokens',
  tool_calls: 'tool_use',
  content_filter: 'refusal',
}
/** Clients keep a thinking block only if it is signed. Nothing checks the value. */
const SIGNATURE = 'YWdlbnQtbGFi'

/** The counts are required here, so unknown usage has to be shown as zeros. */
function usageOf(usage: Usage | undefined): Fields {
  const { prompt = 0, completion = 0, cached = 0, cacheWrite = 0, reasoning = 0 } = usage ?? {}
  return {
    input_tokens: Math.max(0, prompt - cached - cacheWrite),
    cache_read_input_tokens: cached,
    cache_creation_input_tokens: cacheWrite,
    output_tokens: completion,
    ...(reasoning && { output_tokens_details: { thinking_tokens: reasoning } }),
  }
}

function messageOf({ id, model }: ReplyMeta, content: Fields[], finish?: Finish, usage?: Usage): Fields {
  const stop = { stop_reason: finish ? STOP_REASONS[finish] : null, stop_sequence: null }
  return { id: `msg_${id}`, type: 'message', role: 'assistant', model, content, ...stop, usage: usageOf(usage) }
}

/** A call's input has to be an object, so one that was cut short cannot be shown. */
function whole(calls: Call[]): Call[] {
  return calls.filter(({ truncated }) => !truncated)
}

export function messagesWholeWriter(meta: ReplyMeta): ReplyWriter {
  return wholeWriter(({ text, reasoning, calls, finish, usage }) => {
    const content = [
      ...(reasoning ? [{ type: 'thinking', thinking: reasoning, signature: SIGNATURE }] : []),
      ...(text ? [{ type: 'text', text }] : []),
      ...whole(calls).map(({ id, name, arguments: args }) => ({ type: 'tool_use', id, name, input: JSON.parse(args) })),
    ]
    return messageOf(meta, content, finish, usage)
  })
}

export function messagesStreamWriter(meta: ReplyMeta): ReplyWriter {
  let index = -1
  let open: string | undefined
  // The one event that is sent for every token, so it is not built from objects.
  const blockDelta = (type: string, field: string, value: string): string =>
    `event: content_block_delta\ndata: {"type":"content_block_delta","index":${index},"delta":{"type":"${type}","${field}":${JSON.stringify(value)}}}\n\n`
  const closeBlock = (): string => {
    if (!open) return ''
    const signature = open === 'thinking' ? blockDelta('signature_delta', 'signature', SIGNATURE) : ''
    open = undefined
    return signature + namedEvent({ type: 'content_block_stop', index })
  }
  const openBlock = (content_block: Fields & { type: string }): string => {
    const closing = closeBlock()
    open = content_block.type
    return closing + namedEvent({ type: 'content_block_start', index: ++index, content_block })
  }
  return {
    contentType: EVENT_STREAM,
    start: () => namedEvent({ type: 'message_start', message: messageOf(meta, []) }),
    delta({ text, reasoning }) {
      let events = ''
      if (reasoning) {
        if (open !== 'thinking') events += openBlock({ type: 'thinking', thinking: '', signature: '' })
        events += blockDelta('thinking_delta', 'thinking', reasoning)
      }
      if (text) {
        if (open !== 'text') events += openBlock({ type: 'text', text: '' })
        events += blockDelta('text_delta', 'text', text)
      }
      return events
    },
    keepAlive: () => namedEvent({ type: 'ping' }),
    end({ calls, finish, usage }) {
      const delta = { stop_reason: STOP_REASONS[finish], stop_sequence: null }
      return [
        ...whole(calls).flatMap(({ id, name, arguments: args }) => [
          openBlock({ type: 'tool_use', id, name, input: {} }),
          blockDelta('input_json_delta', 'partial_json', args),
        ]),
        closeBlock(),
        namedEvent({ type: 'message_delta', delta, usage: usageOf(usage) }),
        namedEvent({ type: 'message_stop' }),
      ].join('')
    },
    fail: (failure) => namedEvent(messagesError(failure)),
  }
}
