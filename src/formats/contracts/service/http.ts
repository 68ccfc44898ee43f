import { createServer, type IncomingMessage, type Server } from 'node:http'
import { type Dispatcher, MAX_ARGUMENT_BYTES } from './dispatcher.ts'

const STATUSES = new Map([
  ['not_granted', 403],
  ['unknown_method', 404],
  ['too_many_calls', 429],
  ['service_failed', 500],
])

/** `GET BASE/` lists the methods, and `POST BASE/METHOD` calls one with the JSON arguments in the body. */
export function serveMethods(dispatcher: Dispatcher, base = ''): Server {
  async function answer(request: IncomingMessage): Promise<[status: number, body: unknown]> {
    const [path = ''] = (request.url ?? '').split('?')
    if (request.method === 'GET' && path === `${base}/`) return [200, { methods: dispatcher.listing }]
    if (request.method !== 'POST' || !path.startsWith(`${base}/`)) {
      return [404, { refusal: { code: 'unknown_method', message: 'GET / lists the methods. POST /METHOD calls one.' } }]
    }
    const reply = await dispatcher.call(path.slice(base.length + 1), await readBody(request))
    return ['refusal' in reply ? (STATUSES.get(reply.refusal.code) ?? 422) : 200, reply]
  }

  return createServer((request, response) => {
    answer(request).then(
      ([status, body]) => response.writeHead(status, { 'content-type': 'application/json' }).end(JSON.stringify(body)),
      () => response.destroy(),
    )
  })
}

/** Keeps just enough of a body that is too large for the dispatcher to see that it is. */
async function readBody(request: IncomingMessage): Promise<string> {
  let text = ''
  for await (const chunk of request.setEncoding('utf8')) if (text.length <= MAX_ARGUMENT_BYTES) text += chunk
  return text
}
