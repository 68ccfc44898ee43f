import { once } from 'node:events'
import { createServer, type IncomingHttpHeaders, type ServerResponse } from 'node:http'
import type { AddressInfo } from 'node:net'
import { text as readAll } from 'node:stream/consumers'
import type { ChatRequest } from '../wire/chat.ts'

export interface UpstreamRequest {
  path: string
  headers: IncomingHttpHeaders
  body: ChatRequest
}

/** A model's reply, which is streamed if the request asks for that. */
export interface FakeReply {
  text?: string
  reasoning?: string
  calls?: { id?: string; name: string; args: unknown }[]
  finish?: string
  /** Null sends none. */
  usage?: Record<string, unknown> | null
}

/** A `Response` is sent as it is. A function gets the raw response, to stall or to drop the connection. */
export type FakeAnswer = FakeReply | Response | ((response: ServerResponse) => unknown)

export interface FakeUpstream extends AsyncDisposable {
  /** Ends in `/v1`. */
  url: string
  requests: UpstreamRequest[]
  close(): Promise<void>
}

export const FAKE_USAGE = { prompt_tokens: 100, completion_tokens: 30, total_tokens: 130 }

/** A chat-completions server on loopback. `index` counts its requests from 0. */
export async function startFakeUpstream(
  answer: (request: UpstreamRequest, index: number) => FakeAnswer | Promise<FakeAnswer> = () => ({ text: 'Hello!' }),
): Promise<FakeUpstream> {
  const requests: UpstreamRequest[] = []
  const server = createServer(async (incoming, response) => {
    const body = await readAll(incoming).catch(() => '')
    if (!body) return void response.writeHead(400).end()
    const request = { path: incoming.url ?? '', headers: incoming.headers, body: JSON.parse(body) }
    const given = await answer(request, requests.push(request) - 1)
    if (typeof given === 'function') return void given(response)
    const reply = given instanceof Response ? given : render(given, request.body.stream === true)
    response.writeHead(reply.status, Object.fromEntries(reply.headers))
    for await (const chunk of reply.body ?? []) response.write(chunk)
    response.end()
  })
  await once(server.listen(0, '127.0.0.1'), 'listening')
  const close = async () => {
    server.closeAllConnections()
    await new Promise((resolve) => server.close(resolve))
  }
  const url = `http://127.0.0.1:${(server.address() as AddressInfo).port}/v1`
  return { url, requests, close, [Symbol.asyncDispose]: close }
}

export function chunk(delta: Record<string, unknown>, finish: string | null = null) {
  const choices = [{ index: 0, delta, finish_reason: finish }]
  return { id: 'chatcmpl-fake', object: 'chat.completion.chunk', created: 1, model: 'fake', choices }
}

/** An object becomes a `data:` event; a string is sent as it is. */
export function sseText(...events: unknown[]): string {
  return events.map((event) => (typeof event === 'string' ? event : `data: ${JSON.stringify(event)}\n\n`)).join('')
}

export const DONE = 'data: [DONE]\n\n'

export function sse(...events: unknown[]): Response {
  return new Response(sseText(...events), { headers: { 'content-type': 'text/event-stream' } })
}

export function render({ text, reasoning, calls = [], finish, usage = FAKE_USAGE }: FakeReply, stream: boolean) {
  const finish_reason = finish ?? (calls.length ? 'tool_calls' : 'stop')
  const tool_calls = calls.map(({ id, name, args }, index) => ({
    index,
    id: id ?? `call_${index}`,
    type: 'function',
    function: { name, arguments: JSON.stringify(args) },
  }))
  if (!stream) {
    const message = { role: 'assistant', content: text ?? null, reasoning_content: reasoning, tool_calls }
    return Response.json({
      ...chunk({}),
      object: 'chat.completion',
      choices: [{ index: 0, message, finish_reason }],
      usage,
    })
  }
  return sse(
    chunk({ role: 'assistant' }),
    ...(reasoning ? [chunk({ reasoning_content: reasoning })] : []),
    ...(text ? [chunk({ content: text })] : []),
    ...tool_calls.map((call) => chunk({ tool_calls: [call] })),
    chunk({}, finish_reason),
    ...(usage ? [{ ...chunk({}), choices: [], usage }] : []),
    DONE,
  )
}
