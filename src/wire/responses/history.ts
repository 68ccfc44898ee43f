import * as z from 'zod'
import { type ChatMessage, type ChatPart, type ChatToolCall, textOf } from '../chat.ts'
import { type Fields, stringOf } from '../json.ts'
import { contentOf, imageOf, omitted, textPart } from '../shared/content.ts'
import { customCall, toolCall } from '../shared/custom-tool.ts'
import { typed } from '../shared/fields.ts'
import { parseRequest, UnsupportedError } from '../shared/request-error.ts'
import { reasoningOfItem } from './reasoning.ts'
import type { ToolTable } from './tool-table.ts'

const parts = z.preprocess((given) => (typeof given === 'string' ? [textPart(given)] : given), z.array(typed))
const message = z.object({ role: z.enum(['system', 'developer', 'user', 'assistant']), content: parts })
const output = z.object({ call_id: z.string(), output: parts })
const call = z.object({
  call_id: z.string(),
  name: z.string(),
  namespace: z.string().nullish(),
  arguments: z.string().default('{}'),
  input: z.string().default(''),
})

export function statelessError(what: string): UnsupportedError {
  return new UnsupportedError(
    `The proxy stores no responses, so it cannot follow ${what}. Send the whole history as input.`,
  )
}

/** One assistant message for each run of the model's items, directly followed by the results of its calls. */
export function chatHistory(items: Fields[], table: ToolTable, dropped: Set<string>): ChatMessage[] {
  /** Each group is a message, then any tool results that belong after it. */
  const groups: [ChatMessage, ...ChatMessage[]][] = []
  const groupOfCall = new Map<string, ChatMessage[]>()
  const assistant = (): [ChatMessage, ...ChatMessage[]] => {
    const last = groups.at(-1)
    if (last?.length === 1 && last[0].role === 'assistant') return last
    const group: [ChatMessage] = [{ role: 'assistant', content: '' }]
    groups.push(group)
    return group
  }
  const addCall = (made: ChatToolCall): void => {
    const group = assistant()
    group[0].content ||= null
    group[0].tool_calls ??= []
    group[0].tool_calls.push(made)
    groupOfCall.set(made.id, group)
  }

  for (const item of items) {
    const type = stringOf(item.type) || 'message'
    if (type === 'message') {
      const { role, content } = parseRequest(message, item, 'input')
      const given = partsOf(content, dropped)
      if (role === 'developer') dropped.add('role developer: sent as system')
      if (role === 'assistant') {
        const [open] = assistant()
        open.content = [open.content, textOf(given)].filter(Boolean).join('\n') || open.content
      } else groups.push([{ role: role === 'user' ? 'user' : 'system', content: contentOf(given) }])
    } else if (type === 'reasoning') {
      const text = reasoningOfItem(item)
      if (text) assistant()[0].reasoning_content = (assistant()[0].reasoning_content ?? '') + text
    } else if (type === 'function_call' || type === 'custom_tool_call') {
      const { call_id, name, namespace, arguments: args, input } = parseRequest(call, item, 'input')
      const flat = table.calledName(name, namespace ?? undefined)
      addCall(type === 'function_call' ? toolCall(call_id, flat, args || '{}') : customCall(call_id, flat, input))
    } else if (type === 'function_call_output' || type === 'custom_tool_call_output') {
      const { call_id, output: content } = parseRequest(output, item, 'input')
      const result: ChatMessage = { role: 'tool', tool_call_id: call_id, content: contentOf(partsOf(content, dropped)) }
      const group = groupOfCall.get(call_id)
      if (group) group.push(result)
      else groups.push([result])
    } else if (type === 'item_reference') throw statelessError('an item_reference')
    else if (type === 'agent_message') {
      groups.push([{ role: 'user', content: contentOf(partsOf(parseRequest(parts, item.content, 'input'), dropped)) }])
    } else if (type !== 'additional_tools') dropped.add(`input item of type ${type}`)
  }
  return groups.flat()
}

function partsOf(content: Fields[], dropped: Set<string>): ChatPart[] {
  return content.map((part) => {
    const text = part.text ?? part.refusal
    return typeof text === 'string' ? textPart(text) : (imageOf(part) ?? omitted(stringOf(part.type), dropped))
  })
}
