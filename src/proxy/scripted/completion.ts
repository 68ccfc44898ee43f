import type { ChatRequest } from '../../wire/chat.ts'
import { toolCall } from '../../wire/shared/custom-tool.ts'
import { madeReply } from '../made-reply.ts'
import type { ModelReply } from '../types.ts'
import type { Reply } from './conversation.ts'
import { estimate } from './estimate.ts'

/** `number` keeps the call ids of one attempt apart. */
export async function completionOf(reply: Reply, request: ChatRequest, number: number): Promise<ModelReply> {
  const text = typeof reply === 'string' ? reply : undefined
  const calls = (typeof reply === 'string' ? [] : reply).map((call, index) =>
    toolCall(`call_${number}x${index + 1}`, call.name, JSON.stringify(call.arguments)),
  )
  const written = text ?? calls.map((call) => call.function.name + call.function.arguments).join('')
  const { prompt, completion } = await estimate(request, written)
  const usage = { prompt_tokens: prompt, completion_tokens: completion, total_tokens: prompt + completion }
  const said = text === undefined ? { tool_calls: calls, finish_reason: 'tool_calls' } : { text, finish_reason: 'stop' }
  return madeReply({ ...said, usage }, request)
}
