import type { ChatMessage, ChatToolCall } from '../chat.ts'

export function assistantMessage(text: string, reasoning: string, calls: ChatToolCall[]): ChatMessage {
  return {
    role: 'assistant',
    content: text || (calls.length ? null : ''),
    ...(reasoning && { reasoning_content: reasoning }),
    ...(calls.length && { tool_calls: calls }),
  }
}
