import { type Fields, fieldsOf, listOf, present, stringOf } from '../json.ts'
import type { Piece, ToolNamer } from '../protocol.ts'
import { finishOf } from '../reply/finish.ts'
import { stateOf } from '../shared/encoding.ts'
import { reasoningOfItem } from './reasoning.ts'

const TEXT = new Set(['response.output_text.delta', 'response.refusal.delta'])
const REASONING = new Set(['response.reasoning_summary_text.delta', 'response.reasoning_text.delta'])
const LAST = new Set(['response.completed', 'response.incomplete', 'response.failed'])

export function responsesDecoder(nameOf: ToolNamer): (event: Fields) => Piece {
  /** Text that came in deltas is not taken again from its item. */
  const streamed = { text: false, reasoning: false }
  let itemsDone = false

  const callOf = (item: Fields): Fields[] => {
    const custom = item.type === 'custom_tool_call'
    if (!custom && item.type !== 'function_call') return []
    const name = nameOf(stringOf(item.name), stringOf(item.namespace) || undefined)
    const args = custom ? JSON.stringify({ input: stringOf(item.input) }) : item.arguments
    return [{ id: item.call_id, function: { name, arguments: args } }]
  }
  const finished = (items: Fields[]): Piece => {
    const ofType = (wanted: string): Fields[] => items.filter(({ type }) => type === wanted)
    const parts = ofType('message').flatMap(({ content }) => listOf(content))
    return {
      output: true,
      text: streamed.text ? '' : parts.map(({ text, refusal }) => stringOf(text ?? refusal)).join(''),
      reasoning: streamed.reasoning ? '' : ofType('reasoning').map(reasoningOfItem).join(''),
      calls: items.flatMap(callOf),
      state: items.flatMap(stateIn),
    }
  }
  const ended = (response: Fields): Piece => {
    const { status, error, usage } = response
    if (error || status === 'failed' || status === 'cancelled') {
      return { usage, error: error ?? `The reply ended with the status "${status}".` }
    }
    const { finish: given, withheld } = finishOf(stringOf(fieldsOf(response.incomplete_details).reason))
    const finish = given === 'content_filter' ? given : status === 'incomplete' ? 'length' : 'stop'
    return { ...finished(itemsDone ? [] : listOf(response.output)), finish, withheld, usage, done: true }
  }

  return (event) => {
    const type = stringOf(event.type)
    if (TEXT.has(type) || REASONING.has(type)) {
      const part = TEXT.has(type) ? 'text' : 'reasoning'
      streamed[part] = true
      return { output: true, [part]: stringOf(event.delta) }
    }
    if (type === 'response.output_item.done') {
      itemsDone = true
      return finished([fieldsOf(event.item)])
    }
    if (LAST.has(type)) return ended({ status: type.slice('response.'.length), ...fieldsOf(event.response) })
    if (type === 'error' || event.error) return { error: event.error ?? event, usage: event.usage }
    return Array.isArray(event.output) ? ended(event) : { output: 'output_index' in event || 'item' in event }
  }
}

/** An item that has only an id would be looked for at the provider, where nothing is stored. */
function stateIn({ type, id, summary = [], content, encrypted_content, phase }: Fields): Fields[] {
  if (type === 'message' && phase) return [stateOf('responses', { type, phase })]
  if (type !== 'reasoning' || !(encrypted_content || listOf(content).length > 0)) return []
  return [stateOf('responses', present({ type, id, summary, content, encrypted_content }))]
}
