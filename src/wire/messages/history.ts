import * as z from 'zod'
import { CACHE_MARK, type ChatMessage, type ChatPart, textOf } from '../chat.ts'
import { type Fields, fieldsOf, stringOf } from '../json.ts'
import { assistantMessage } from '../shared/assistant.ts'
import { contentOf, imageOf, omitted, textPart } from '../shared/content.ts'
import { toolCall } from '../shared/custom-tool.ts'
import { dropFields, typed } from '../shared/fields.ts'
import { parseRequest } from '../shared/request-error.ts'

export const blocks = z.preprocess((given) => (typeof given === 'string' ? [textPart(given)] : given), z.array(typed))
export const message = z.looseObject({ role: z.enum(['user', 'assistant', 'system']), content: blocks })
type Block = z.output<typeof typed>

const toolUse = z.object({ id: z.string(), name: z.string(), input: z.unknown().optional() })
const toolResult = z.object({ tool_use_id: z.string(), content: blocks.nullish(), is_error: z.boolean().nullish() })

/** Its hash changes with every request, which would defeat the upstream's prefix cache. */
const BILLING_LINE = /^x-anthropic-billing-header:.*\n*/

export function systemMessages(content: Block[], dropped: Set<string>): ChatMessage[] {
  const texts = content.map((block) => {
    const text = textOf(partsOf([block], dropped))
    if (BILLING_LINE.test(text)) dropped.add('the billing line of the system prompt')
    return text.replace(BILLING_LINE, '')
  })
  const text = texts.filter(Boolean).join('\n')
  return text ? marked([{ role: 'system', content: text }], content) : []
}

/** The last of these messages takes the cache marker of the blocks that they were made from. */
function marked(messages: ChatMessage[], content: Block[]): ChatMessage[] {
  const mark = content.findLast((block) => block.cache_control)?.cache_control
  const last = messages.at(-1)
  if (mark && last) last[CACHE_MARK] = mark
  return messages
}

export function chatMessages(
  { role, content, ...rest }: z.output<typeof message>,
  dropped: Set<string>,
): ChatMessage[] {
  dropFields(rest, dropped, 'messages[].')
  if (content.some((block) => block.cache_control)) dropped.add('cache_control')
  if (role === 'system') return systemMessages(content, dropped)
  return marked(role === 'user' ? fromUser(content, dropped) : [fromAssistant(content, dropped)], content)
}

function fromUser(content: Block[], dropped: Set<string>): ChatMessage[] {
  const results = content
    .filter(({ type }) => type === 'tool_result')
    .map((block): ChatMessage => {
      const { tool_use_id, content, is_error } = parseRequest(toolResult, block, 'tool_result')
      const parts = [...(is_error ? [textPart('[tool error]')] : []), ...partsOf(content ?? [], dropped)]
      return { role: 'tool', tool_call_id: tool_use_id, content: contentOf(parts) }
    })
  const rest = content.filter(({ type }) => type !== 'tool_result')
  if (results.length && !rest.length) return results
  return [...results, { role: 'user', content: contentOf(partsOf(rest, dropped)) }]
}

function fromAssistant(content: Block[], dropped: Set<string>): ChatMessage {
  const only = (wanted: string): Block[] => content.filter(({ type }) => type === wanted)
  for (const { type } of content) {
    if (!['text', 'thinking', 'tool_use'].includes(type)) dropped.add(`content of type ${type}`)
  }
  const calls = only('tool_use').map((block) => {
    const { id, name, input } = parseRequest(toolUse, block, 'tool_use')
    return toolCall(id, name, JSON.stringify(input ?? {}))
  })
  const joined = (type: string): string =>
    only(type)
      .map((block) => stringOf(block[type]))
      .join('')
  return assistantMessage(joined('text'), joined('thinking'), calls)
}

function partsOf(content: Fields[], dropped: Set<string>): ChatPart[] {
  return content.flatMap((block): ChatPart | ChatPart[] => {
    const source = fieldsOf(block.source)
    if (block.cache_control) dropped.add('cache_control')
    if (block.type === 'text') return textPart(stringOf(block.text))
    if (block.type === 'tool_reference') return textPart(`The tool ${stringOf(block.tool_name)} is now available.`)
    if (block.type === 'document' && source.type === 'text') return textPart(stringOf(source.data))
    if (block.type === 'search_result' && Array.isArray(block.content))
      return partsOf(block.content.map(fieldsOf), dropped)
    return imageOf(block) ?? omitted(stringOf(block.type), dropped)
  })
}
