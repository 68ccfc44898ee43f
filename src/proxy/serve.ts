import type { RequestRow } from '../trace/rows.ts'
import { messageOf } from '../util/errors.ts'
import { offload } from '../util/offload.ts'
import type { Failure } from '../wire/dialect.ts'
import { type Route, routeOf } from '../wire/route.ts'
import { RequestError } from '../wire/shared/request-error.ts'
import type { Exchange } from './exchange.ts'
import { HaltError } from './halt-error.ts'
import { ModelCall } from './model-call.ts'
import { type Prepared, prepare } from './prepare.ts'
import { outputCap, roughUsage } from './rough-usage.ts'
import type { Session } from './session.ts'

/** What a call in flight may produce: with no cap, and with a cap so large that it would wreck the limits' sums. */
const OUTPUT_TOKENS = { assumed: 4096, most: 2 ** 20 }
const ESTIMATOR = new URL('../trace/estimate-tokens.ts', import.meta.url)

/** Answers one request. Never rejects. */
export async function serve(session: Session, exchange: Exchange): Promise<void> {
  const route = routeOf(exchange.request.method ?? '', exchange.url.pathname)
  try {
    await answer(session, exchange, route)
  } catch (error) {
    const isCall = route.action === 'complete' || route.action === 'count'
    exchange.record(isCall ? { kind: 'refused', dialect: route.dialect.name } : { kind: 'probe' })
    if (error instanceof HaltError) session.halt(error)
    if (!exchange.started) exchange.fail(route.dialect, refusalFor(error))
  }
  session.bodies.release(exchange.request)
  exchange.close()
}

async function answer(session: Session, exchange: Exchange, route: Route): Promise<void> {
  const { request, url } = exchange
  if (request.headers.upgrade?.toLowerCase() === 'websocket') {
    throw new RequestError('The proxy does not speak WebSocket. Use HTTP.', 426)
  }
  if (route.action === 'unknown') throw new RequestError(`The proxy has no ${request.method} ${url.pathname}.`, 404)
  if (route.action === 'probe') {
    exchange.record({ kind: 'probe' })
    return exchange.json(200, route.render(session.options.model))
  }
  if (!hasToken(exchange, session.options.token)) {
    throw new RequestError('The token is not the one for this attempt. Send the value of LAB_API_KEY.', 401)
  }
  if (session.options.token === undefined && isFromWebPage(exchange)) {
    throw new RequestError('The proxy takes no calls from web pages other than those on localhost.', 403)
  }
  const bytes = await session.bodies.read(request)
  exchange.bodyBytes = bytes.length
  exchange.body = new TextDecoder().decode(bytes)
  const prepared = prepare(session, exchange, route.dialect)
  if (route.action === 'complete') return complete(session, exchange, prepared)
  exchange.record({ kind: 'count', dialect: route.dialect.name, client_model: prepared.clientModel })
  exchange.json(200, route.render(await offload<number>(ESTIMATOR, 'estimateRequest', prepared.request)))
}

async function complete(session: Session, exchange: Exchange, prepared: Prepared): Promise<void> {
  const { request, dropped } = prepared
  // `functions` is the older name of `tools`.
  const kind = session.kindOf(Boolean(request.tools ?? request.functions))
  refuseIfHalted(session)
  const expected = roughUsage(request, Math.min(outputCap(request) ?? OUTPUT_TOKENS.assumed, OUTPUT_TOKENS.most))
  const settle = await session.limits.admit(kind, expected, exchange.signal)
  const row: Omit<RequestRow, 'seq' | 'ts' | 'method' | 'path'> = {
    kind,
    dialect: prepared.dialect.name,
    client_model: prepared.clientModel,
    dropped: dropped.size ? [...dropped] : undefined,
    body: request,
    unadapted: prepared.unadapted,
  }
  if (session.summary.halt || exchange.signal.aborted) {
    settle('lost')
    refuseIfHalted(session)
    exchange.signal.throwIfAborted()
  }
  // The request is recorded while the model works: undici takes one turn of the event loop to send it.
  setImmediate(() => setImmediate(() => exchange.record(row)))
  await new ModelCall(session, exchange, prepared).run(kind, settle)
  exchange.record(row)
}

function refuseIfHalted({ summary: { halt } }: Session): void {
  if (halt) throw new HaltError(halt.kind, halt.message)
}

function hasToken({ request: { headers }, url }: Exchange, token: string | undefined): boolean {
  const bearer = headers.authorization?.replace(/^bearer\s+/i, '')
  const sent = [
    bearer,
    headers['x-api-key'],
    headers['x-goog-api-key'],
    headers['api-key'],
    url.searchParams.get('key'),
  ]
  return token === undefined || sent.includes(token)
}

/** With no token to tell them apart, any site open in a browser could spend the key. */
function isFromWebPage({ request: { headers } }: Exchange): boolean {
  return /^(null$|https?:\/\/(?!(localhost|127\.0\.0\.1|\[::1\])(:\d+)?$))/.test(headers.origin ?? '')
}

/** A halt is a 400 because no client waits and retries on that. */
function refusalFor(error: unknown): Failure {
  if (error instanceof RequestError) return { status: error.status, message: error.message }
  if (error instanceof HaltError) return { status: 400, message: error.message }
  return { status: 500, message: `The proxy failed: ${messageOf(error)}` }
}
