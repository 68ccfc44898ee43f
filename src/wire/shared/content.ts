import { type ChatMessage, type ChatPart, textOf } from '../chat.ts'
import { type Fields, fieldsOf, parseJson, stringOf } from '../json.ts'

export function textPart(text: string): ChatPart {
  return { type: 'text', text }
}

export function imagePart(url: string, detail?: unknown): ChatPart {
  return { type: 'image_url', image_url: typeof detail === 'string' ? { url, detail } : { url } }
}

export function dataUrl(mediaType: unknown, base64: unknown): string {
  return `data:${stringOf(mediaType)};base64,${stringOf(base64)}`
}

export function isImage(part: ChatPart): boolean {
  return part.type === 'image_url'
}

/** A plain string when there is only text, since some upstreams take nothing else. */
export function contentOf(parts: ChatPart[]): string | ChatPart[] {
  return parts.some(isImage) ? parts : textOf(parts)
}

/** An image block of the chat, Responses, Messages or MCP kind. */
export function imageOf(block: Fields): ChatPart | undefined {
  if (block.type === 'image_url' || block.type === 'input_image') {
    const url = stringOf(block.image_url) || stringOf(fieldsOf(block.image_url).url)
    return url ? imagePart(url, block.detail ?? fieldsOf(block.image_url).detail) : undefined
  }
  if (block.type !== 'image') return undefined
  const source = fieldsOf(block.source ?? block)
  if (typeof source.url === 'string') return imagePart(source.url)
  return source.data ? imagePart(dataUrl(source.media_type ?? source.mimeType, source.data)) : undefined
}

/** Stands in for content that the chat shape cannot carry, so the model knows that something was there. */
export function omitted(what: string, dropped: Set<string>): ChatPart {
  dropped.add(`content of type ${what}`)
  return textPart(`[${what} omitted]`)
}

/** A tool message holds only text, so its images go to a user message after the last result of the turn. */
export function moveToolImages(messages: ChatMessage[], dropped: Set<string>): ChatMessage[] {
  const arranged: ChatMessage[] = []
  const moved: ChatPart[] = []
  for (const [index, message] of messages.entries()) {
    const parts = message.role === 'tool' ? partsOfResult(message.content) : []
    const images = parts.filter(isImage)
    arranged.push(images.length ? { ...message, content: textOf(parts) || '[image attached below]' } : message)
    if (images.length) moved.push(textPart(`Image from tool call ${message.tool_call_id}:`), ...images)
    if (!moved.length || messages[index + 1]?.role === 'tool') continue
    dropped.add('images in tool results: moved to a user message')
    arranged.push({ role: 'user', content: moved.splice(0) })
  }
  return arranged
}

function partsOfResult(content: ChatMessage['content']): ChatPart[] {
  if (typeof content !== 'string') return content ?? []
  const blocks = content.startsWith('[') && content.includes('image') ? parseJson(content) : undefined
  if (!Array.isArray(blocks)) return []
  return blocks.map((block) => {
    const image = imageOf(fieldsOf(block))
    const inline = image?.type === 'image_url' && image.image_url.url.startsWith('data:')
    return inline ? image : textPart(stringOf(fieldsOf(block).text) || JSON.stringify(block))
  })
}
