import { errorCode } from '../chat/error.ts'
import type { ReplyMeta, ReplyWriter } from '../dialect.ts'
import type { Fields } from '../json.ts'
import { EVENT_STREAM, namedEvent } from '../shared/sse.ts'
import { wholeWriter } from '../shared/whole-writer.ts'
import {
  callItems,
  finalState,
  type Item,
  messageItem,
  reasoningItem,
  responseOf,
  summaryPartOf,
  textPartOf,
} from './items.ts'
import type { ToolTable } from './tool-table.ts'

/** The two kinds of item that stream text differ only in their names. */
const MESSAGE = {
  item: messageItem,
  part: textPartOf,
  empty: { status: 'in_progress', content: [] },
  partEvent: 'content_part',
  textEvent: 'output_text',
  place: { content_index: 0 },
}
const REASONING = {
  item: reasoningItem,
  part: summaryPartOf,
  empty: { summary: [], encrypted_content: undefined },
  partEvent: 'reasoning_summary_part',
  textEvent: 'reasoning_summary_text',
  place: { summary_index: 0 },
}
type Kind = typeof MESSAGE | typeof REASONING

export function responsesWholeWriter(meta: ReplyMeta, table: ToolTable): ReplyWriter {
  return wholeWriter((reply) => {
    const output = [
      ...(reply.reasoning ? [reasoningItem(meta.id, reply.reasoning)] : []),
      ...(reply.text ? [messageItem(meta.id, reply.text)] : []),
      ...callItems(meta.id, reply.calls, table),
    ]
    return responseOf(meta, output, finalState(reply))
  })
}

export function responsesStreamWriter(meta: ReplyMeta, table: ToolTable): ReplyWriter {
  const output: Item[] = []
  let sequence = 0
  let open: { kind: Kind; text: string; place: Fields } | undefined

  const event = (type: string, fields: Fields): string =>
    namedEvent({ type: `response.${type}`, sequence_number: sequence++, ...fields })
  const progress = (type: string): string => event(type, { response: responseOf(meta, [], {}) })
  const added = (item: Item): string => event('output_item.added', { output_index: output.length, item })
  const done = (item: Item): string => event('output_item.done', { output_index: output.push(item) - 1, item })
  const key = (): string => `${meta.id}_${output.length}`

  const close = (): string => {
    if (!open) return ''
    const { kind, text, place } = open
    open = undefined
    return (
      event(`${kind.textEvent}.done`, { ...place, text }) +
      event(`${kind.partEvent}.done`, { ...place, part: kind.part(text) }) +
      done(kind.item(key(), text))
    )
  }
  const append = (kind: Kind, delta: string): string => {
    if (!delta) return ''
    let opening = ''
    if (open?.kind !== kind) {
      opening = close()
      const item = { ...kind.item(key(), ''), ...kind.empty }
      open = { kind, text: '', place: { item_id: item.id, output_index: output.length, ...kind.place } }
      opening += added(item) + event(`${kind.partEvent}.added`, { ...open.place, part: kind.part('') })
    }
    open.text += delta
    return opening + event(`${kind.textEvent}.delta`, { ...open.place, delta })
  }
  const call = (item: Item): string => {
    const custom = item.type === 'custom_tool_call'
    const [name, field] = custom ? ['custom_tool_call_input', 'input'] : ['function_call_arguments', 'arguments']
    const place = { item_id: item.id, output_index: output.length }
    return (
      added({ ...item, status: 'in_progress', [field]: '' }) +
      event(`${name}.delta`, { ...place, delta: item[field] }) +
      event(`${name}.done`, { ...place, name: item.name, [field]: item[field] }) +
      done(item)
    )
  }

  return {
    contentType: EVENT_STREAM,
    start: () => progress('created') + progress('in_progress'),
    delta: ({ text, reasoning }) => append(REASONING, reasoning) + append(MESSAGE, text),
    // A lifecycle event would replace the client's snapshot of the items so far.
    keepAlive: () => namedEvent({ type: 'keepalive', sequence_number: sequence++ }),
    end(ending) {
      const state = finalState(ending)
      const items = close() + callItems(meta.id, ending.calls, table).map(call).join('')
      return items + event(state.status, { response: responseOf(meta, output, state) })
    },
    fail(failure) {
      const error = { code: errorCode(failure), message: failure.message }
      return event('failed', { response: responseOf(meta, output, { status: 'failed', error }) })
    },
  }
}
