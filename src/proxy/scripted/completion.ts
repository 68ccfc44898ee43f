import type { ChatRequest, ChatToolCall } from '../../wire/chat.ts'
import type { ModelReply } from '../types.ts'
import type { Reply } from './conversation.ts'
import { estimate } from './estimate.ts'

async function* bytesOf(texts: string[]): AsyncIterable<Uint8Array> {
  for (const text of texts) yield Buffer.from(text)
}

/** A reply as a chat-completions server would send it. `number` keeps the ids of one attempt apart. */
export async function completionOf(reply: Reply, request: ChatRequest, number: number): Promise<ModelReply> {
  const content = typeof reply === 'string' ? reply : null
  const calls = (typeof reply === 'string' ? [] : reply).map(
    (call, index): ChatToolCall => ({
      id: `call_${number}x${index + 1}`,
      type: 'function',
      function: { name: call.name, arguments: JSON.stringify(call.arguments) },
    }),
  )
  const written = content ?? calls.map((call) => call.function.name + call.function.arguments).join('')
  const { prompt, completion } = await estimate(request, written)
  const usage = { prompt_tokens: prompt, completion_tokens: completion, total_tokens: prompt + completion }
  const head = { id: `chatcmpl-${number}`, created: Math.floor(Date.now() / 1000), model: request.model }
  const finish_reason = content === null ? 'tool_calls' : 'stop'

  if (!request.stream) {
    const message = { role: 'assistant', content, tool_calls: content === null ? calls : undefined }
    const whole = { ...head, object: 'chat.completion', choices: [{ index: 0, message, finish_reason }], usage }
    return { status: 200, headers: { 'content-type': 'application/json' }, body: bytesOf([JSON.stringify(whole)]) }
  }
  const deltas = [{ role: 'assistant', content }, ...calls.map((call, index) => ({ tool_calls: [{ index, ...call }] }))]
  const chunks = [
    ...deltas.map((delta) => ({ choices: [{ index: 0, delta, finish_reason: null }] })),
    { choices: [{ index: 0, delta: {}, finish_reason }] },
    { choices: [], usage },
  ].map((chunk) => JSON.stringify({ ...head, object: 'chat.completion.chunk', ...chunk }))
  const events = [...chunks, '[DONE]'].map((data) => `data: ${data}\n\n`)
  return { status: 200, headers: { 'content-type': 'text/event-stream' }, body: bytesOf(events) }
}
