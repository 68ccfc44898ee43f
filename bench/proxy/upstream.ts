/** A model server that takes no time to think. The last message of a request says how to answer. */
import { once } from 'node:events'
import { createServer, type ServerResponse } from 'node:http'
import type { AddressInfo } from 'node:net'
import { json } from 'node:stream/consumers'
import { setTimeout as sleep, setImmediate as tick } from 'node:timers/promises'
import type { ChatRequest } from '../../src/wire/chat.ts'
import { dataEvent } from '../../src/wire/shared/sse.ts'

export interface Order {
  chunks: number
  chars: number
  /** Before the first chunk, and again after it. */
  pauseMs?: number
  /** Keeps the stream open after its text, until this process gets a message. */
  hold?: boolean
}

function event(delta: object, finish_reason: string | null = null, usage?: object): string {
  const choices = [{ index: 0, delta, finish_reason }]
  return dataEvent({ id: 'chatcmpl-1', object: 'chat.completion.chunk', created: 1, model: 'bench', choices, usage })
}

async function answer({ chunks, chars, pauseMs, hold }: Order, response: ServerResponse): Promise<void> {
  response.writeHead(200, { 'content-type': 'text/event-stream' })
  const released = hold && once(process, 'message')
  const content = 'some '.repeat(chars / 5)
  for (let sent = 0; sent < chunks; sent++) {
    if (pauseMs && sent < 2) await sleep(pauseMs)
    // Without a turn of the event loop, Node would join all the chunks into one write.
    await (response.write(event({ content })) ? tick() : once(response, 'drain'))
  }
  await released
  response.end(`${event({}, 'stop', { prompt_tokens: 12_000, completion_tokens: chunks })}data: [DONE]\n\n`)
}

const server = createServer({ keepAliveTimeout: 0 }, async (request, response) => {
  const { messages } = (await json(request)) as ChatRequest
  await answer(JSON.parse(String(messages.at(-1)?.content)), response)
})
server.listen(0, '127.0.0.1', () => process.send?.(`http://127.0.0.1:${(server.address() as AddressInfo).port}`))
process.setMaxListeners(0).on('disconnect', () => process.exit())
