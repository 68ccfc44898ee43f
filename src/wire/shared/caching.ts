import { CACHE_MARK, type ChatMessage } from '../chat.ts'
import { type Fields, fieldsOf, listOf } from '../json.ts'
import { partsOf } from './system.ts'

export const EPHEMERAL = { type: 'ephemeral' }

/** Claude caches only what a request marks, whichever gateway serves it. */
export function cachesOnRequest(model: string): boolean {
  return /claude|^~?anthropic\//i.test(model)
}

/** The agent's own marker on a message, in whichever way it was given. */
export function markOf(message: ChatMessage): unknown {
  return (
    message[CACHE_MARK] ??
    message.cache_control ??
    partsOf(message).findLast((part) => part.cache_control)?.cache_control
  )
}

/** Whether a chat or Messages request has a marker in any of the places that take one. */
export function isMarked(body: Fields): boolean {
  const marked = (holder: Fields): boolean => Boolean(holder.cache_control) || listOf(holder.content).some(marked)
  return marked(body) || [body.system, body.tools, body.messages].some((list) => listOf(list).some(marked))
}

/** Text or blocks, with a marker on the last block that can take one. */
export function markContent(content: unknown, mark: unknown = EPHEMERAL): unknown {
  const blocks = typeof content === 'string' && content ? [{ type: 'text', text: content }] : listOf(content)
  const index = blocks.findLastIndex(({ type }) => type !== 'thinking' && type !== 'redacted_thinking')
  return index < 0 ? content : blocks.with(index, { ...fieldsOf(blocks[index]), cache_control: mark })
}

/**
 * Marks the last two messages that have content. The last alone would not do: some agents end each request with a
 * message that the next one does not repeat.
 */
export function markConversation(messages: Fields[]): Fields[] {
  const holders = messages.filter(({ content }) => (typeof content === 'string' ? content : listOf(content).length))
  const chosen = [holders.find(({ role }, index) => index === 0 && role === 'system'), ...holders.slice(-2)]
  return messages.map((message) =>
    chosen.includes(message) ? { ...message, content: markContent(message.content) } : message,
  )
}
