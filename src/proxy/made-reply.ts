import type { ChatRequest, ChatToolCall } from '../wire/chat.ts'
import type { ModelReply } from './types.ts'

export interface MadeReply {
  text?: string
  reasoning?: string
  tool_calls?: ChatToolCall[]
  finish_reason: string
  /** In the chat-completions shape. */
  usage?: object
}

export async function* bytesOf(...texts: string[]): AsyncIterable<Uint8Array> {
  for (const text of texts) yield Buffer.from(text)
}

/** A reply that no server wrote, as a chat-completions server would send it. */
export function madeReply(reply: MadeReply, request: ChatRequest): ModelReply {
  const { text, reasoning, tool_calls, finish_reason, usage } = reply
  const head = { id: 'chatcmpl-lab', created: Math.floor(Date.now() / 1000), model: request.model }
  const said = { role: 'assistant', content: text ?? null, reasoning_content: reasoning }

  if (!request.stream) {
    const choices = [{ index: 0, message: { ...said, tool_calls }, finish_reason }]
    const whole = JSON.stringify({ ...head, object: 'chat.completion', choices, usage })
    return { status: 200, headers: { 'content-type': 'application/json' }, body: bytesOf(whole) }
  }
  const deltas = [said, ...(tool_calls ?? []).map((call, index) => ({ tool_calls: [{ index, ...call }] }))]
  const chunks = [
    ...deltas.map((delta) => ({ choices: [{ index: 0, delta, finish_reason: null }] })),
    { choices: [{ index: 0, delta: {}, finish_reason }] },
    { choices: [], usage },
  ].map((chunk) => JSON.stringify({ ...head, object: 'chat.completion.chunk', ...chunk }))
  const events = [...chunks, '[DONE]'].map((data) => `data: ${data}\n\n`)
  return { status: 200, headers: { 'content-type': 'text/event-stream' }, body: bytesOf(...events) }
}
