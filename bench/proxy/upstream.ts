/** A model server that takes no time to think. The last message of a request says how to answer. */
import { once } from 'node:events'
import { createServer, type ServerResponse } from 'node:http'
import type { AddressInfo } from 'node:net'
import { json } from 'node:stream/consumers'
import { setTimeout as sleep, setImmediate as tick } from 'node:timers/promises'
import { type ChatRequest, textOf } from '../../src/wire/chat.ts'
import { dataEvent } from '../../src/wire/shared/sse.ts'

export interface Order {
  chunks: number
  chars: number
  /** Before the first chunk, and again after it. */
  pauseMs?: number
  /** Keeps the stream open after its text, until this process gets a message. */
  hold?: boolean
}

interface Stream {
  opening: string
  chunk(text: string): string
  closing(tokens: number): string
}

function chatEvent(delta: object, finish_reason: string | null = null, usage?: object): string {
  const choices = [{ index: 0, delta, finish_reason }]
  return dataEvent({ id: 'chatcmpl-1', object: 'chat.completion.chunk', created: 1, model: 'bench', choices, usage })
}

const CHAT: Stream = {
  opening: '',
  chunk: (content) => chatEvent({ content }),
  closing: (tokens) => `${chatEvent({}, 'stop', { prompt_tokens: 12_000, completion_tokens: tokens })}data: [DONE]\n\n`,
}

const named = (type: string, fields: object = {}): string => `event: ${type}\n${dataEvent({ type, ...fields })}`

const MESSAGES: Stream = {
  opening:
    named('message_start', {
      message: { id: 'msg_1', content: [], usage: { input_tokens: 12_000, output_tokens: 1 } },
    }) + named('content_block_start', { index: 0, content_block: { type: 'text', text: '' } }),
  chunk: (text) => named('content_block_delta', { index: 0, delta: { type: 'text_delta', text } }),
  closing: (output_tokens) =>
    named('content_block_stop', { index: 0 }) +
    named('message_delta', { delta: { stop_reason: 'end_turn' }, usage: { output_tokens } }) +
    named('message_stop'),
}

async function answer(
  { chunks, chars, pauseMs, hold }: Order,
  stream: Stream,
  response: ServerResponse,
): Promise<void> {
  response.writeHead(200, { 'content-type': 'text/event-stream' })
  const released = hold && once(process, 'message')
  const content = 'some '.repeat(chars / 5)
  for (let sent = 0; sent < chunks; sent++) {
    if (pauseMs && sent < 2) await sleep(pauseMs)
    // Without a turn of the event loop, Node would join all the chunks into one write.
    await (response.write((sent ? '' : stream.opening) + stream.chunk(content)) ? tick() : once(response, 'drain'))
  }
  await released
  response.end(stream.closing(chunks))
}

const server = createServer({ keepAliveTimeout: 0 }, async (request, response) => {
  const { messages } = (await json(request)) as ChatRequest
  const stream = request.url?.endsWith('/messages') ? MESSAGES : CHAT
  await answer(JSON.parse(textOf(messages.at(-1)?.content)), stream, response)
})
server.listen(0, '127.0.0.1', () => process.send?.(`http://127.0.0.1:${(server.address() as AddressInfo).port}`))
process.setMaxListeners(0).on('disconnect', () => process.exit())
