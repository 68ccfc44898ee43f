import type { ChatTool, ChatToolCall } from '../chat.ts'
import { fieldsOf, parseJson, stringOf } from '../json.ts'

export function toolCall(id: string, name: string, args: string): ChatToolCall {
  return { id, type: 'function', function: { name, arguments: args } }
}

/** A tool that takes raw text, as a function with one string argument. */
export function customTool(name: string, description: string | undefined, format: unknown): ChatTool {
  const { definition, syntax } = fieldsOf(fieldsOf(format).grammar ?? format)
  const grammar = definition ? ` It must follow this ${stringOf(syntax)} grammar:\n${stringOf(definition)}` : ''
  const input = { type: 'string', description: `The raw input of the tool.${grammar}` }
  return {
    type: 'function',
    function: { name, description, parameters: { type: 'object', properties: { input }, required: ['input'] } },
  }
}

export function customCall(id: string, name: string, input: string): ChatToolCall {
  return toolCall(id, name, JSON.stringify({ input }))
}

export function customInput(args: string): string {
  const { input } = fieldsOf(parseJson(args))
  return typeof input === 'string' ? input : args
}
