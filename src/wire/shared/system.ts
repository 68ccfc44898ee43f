import { type ChatMessage, type ChatPart, type ChatRequest, textOf } from '../chat.ts'
import { contentOf, textPart } from './content.ts'

export function systemAsUserText(text: string): string {
  return `<system>\n${text}\n</system>`
}

/**
 * Leaves one system message, since some providers refuse a second and others silently keep only the last. Those that
 * open the conversation are joined. A later one stays in its place as marked user text, which spares prefix caches.
 */
export function mergeSystemMessages(request: ChatRequest, dropped: Set<string>): ChatRequest {
  if (!request.messages.some(({ role }, index) => index > 0 && role === 'system')) return request
  const messages: ChatMessage[] = []
  for (const given of request.messages) {
    const last = messages.at(-1)
    const later = given.role === 'system' && last !== undefined && last.role !== 'system'
    if (later) dropped.add('later system messages: sent as marked user text')
    else if (given.role === 'system' && last) dropped.add('opening system messages: joined')
    const message: ChatMessage = later ? asUser(given) : given
    // The templates that refuse a later system message also want the roles to alternate.
    if (last?.role === message.role && ['system', 'user'].includes(last.role)) {
      messages[messages.length - 1] = joinMessages(last, message)
    } else messages.push(message)
  }
  return { ...request, messages }
}

/** The second message's content, added to the first. */
export function joinMessages(first: ChatMessage, second: ChatMessage): ChatMessage {
  const parts = [first, second].flatMap(partsOf)
  const plain = parts.every((part) => part.type === 'text' && !part.cache_control)
  return { ...first, ...second, role: first.role, content: plain ? contentOf(parts) : parts }
}

export function partsOf({ content }: ChatMessage): ChatPart[] {
  return Array.isArray(content) ? content : content ? [textPart(content)] : []
}

function asUser(message: ChatMessage): ChatMessage {
  const text = systemAsUserText(textOf(message.content))
  const { cache_control } = partsOf(message).findLast((part) => part.cache_control) ?? {}
  return { ...message, role: 'user', content: cache_control ? [{ ...textPart(text), cache_control }] : text }
}
