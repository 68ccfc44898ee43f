import type { ChatRequest } from '../../wire/chat.ts'
import { toolCall } from '../../wire/shared/custom-tool.ts'
import { madeReply } from '../made-reply.ts'
import type { ModelReply } from '../types.ts'
import { estimate } from './estimate.ts'
import type { Said } from './move.ts'

/** `number` keeps the call ids of one attempt apart. */
export async function completionOf(reply: Said, request: ChatRequest, number: number): Promise<ModelReply> {
  const { text } = reply
  const calls = reply.calls.map((call, index) =>
    toolCall(`call_${number}x${index + 1}`, call.name, JSON.stringify(call.arguments)),
  )
  const written = [text, ...calls.map((call) => call.function.name + call.function.arguments)].join('')
  const { prompt, completion } = await estimate(request, written)
  const usage = { prompt_tokens: prompt, completion_tokens: completion, total_tokens: prompt + completion }
  const end = calls.length > 0 ? { tool_calls: calls, finish_reason: 'tool_calls' } : { finish_reason: 'stop' }
  return madeReply({ text, ...end, usage }, request)
}
