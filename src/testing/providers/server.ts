import { routeOf } from '../../wire/route.ts'
import { sse, sseText, startFakeUpstream } from '../fake-upstream.ts'
import { chat } from './chat.ts'
import { gemini } from './gemini.ts'
import { messages } from './messages.ts'
import { Refusal, refuseIf } from './refusal.ts'
import { responses } from './responses.ts'

const PROTOCOLS = { chat, responses, messages, gemini }
const KEY_HEADERS = { messages: 'x-api-key', gemini: 'x-goog-api-key' }
export const MOCK_KEY = 'sk-dummy-0123456789'

/**
 * A provider on loopback that speaks one protocol, and refuses what that protocol and the provider's `check` refuse.
 * `think` gets each accepted call in the chat shape, and gives `{ text, calls }`.
 */
export async function startMockProvider(provider, think) {
  const {
    protocol,
    path = '/v1',
    model,
    key = MOCK_KEY,
    keyHeader = KEY_HEADERS[protocol] ?? 'authorization',
  } = provider
  const { route, error, check, reply } = PROTOCOLS[protocol]
  const [accepted, refused] = [[], []]

  const answer = async (request, index) => {
    const { body, headers } = request
    const url = new URL(request.path, 'http://mock')
    const base = path.split('?')[0]
    const isHere = route.test(url.pathname) && url.pathname.replace(route, '') === base
    refuseIf(!isHere, `No route ${url.pathname}.`, { status: 404 })
    const expected = keyHeader === 'authorization' ? `Bearer ${key}` : key
    refuseIf(key && headers[keyHeader] !== expected, 'Incorrect API key provided.', { status: 401 })
    provider.check?.({ ...request, url })
    const asked = protocol === 'gemini' ? /models\/(.*):/.exec(url.pathname)[1] : body.model
    refuseIf(asked !== model, `The model \`${asked}\` does not exist.`, { status: 404, code: 'model_not_found' })
    check(request)
    accepted.push(request)

    const inChat = routeOf('POST', url.pathname).dialect.translate(body, url).request
    const { text = '', calls = [] } = await think(inChat)
    const id = String(index).padStart(6, '0')
    const said = { id, text, calls: calls.map((call, at) => ({ id: `c${id}x${at}`, ...call })) }
    const { document, events } = reply(said, request, provider.adds?.(request))
    if (!body.stream && !url.pathname.includes(':stream')) return Response.json(document)
    return sse(...events.map((event) => (event.type ? `event: ${event.type}\n${sseText(event)}` : event)))
  }
  const server = await startFakeUpstream((request, index) =>
    answer(request, index).catch((thrown) => {
      if (!(thrown instanceof Refusal)) throw thrown
      const { message, status, body, fields } = thrown
      refused.push(message)
      return Response.json(body ?? error(message, fields, status), { status })
    }),
  )
  return { ...server, url: new URL(path, server.url).href, accepted, refused }
}
