import type { ChatRequest } from '../wire/chat.ts'
import type { Dialect, Translation } from '../wire/dialect.ts'
import { parseJson } from '../wire/json.ts'
import { moveToolImages } from '../wire/shared/content.ts'
import { RequestError } from '../wire/shared/request-error.ts'
import { shortenToolNames } from '../wire/shared/tool-names.ts'
import type { Exchange } from './exchange.ts'
import { pin } from './pin.ts'
import type { Session } from './session.ts'

const MAX_DEPTH = 256

export interface Prepared extends Translation {
  dialect: Dialect
  clientModel: string
  unadapted?: ChatRequest
  /** The agent's own name for each tool that was renamed. */
  originalNames: Map<string, string>
}

/** Turns the agent's request into the one for the source. Throws a `RequestError`. */
export function prepare(session: Session, exchange: Exchange, dialect: Dialect): Prepared {
  const body = parseJson(exchange.body)
  if (body === undefined) throw new RequestError('The request body is not JSON.')
  if (isDeeperThan(body, MAX_DEPTH)) throw new RequestError(`The request is nested more than ${MAX_DEPTH} levels deep.`)
  const { request: translated, dropped, writer } = dialect.translate(body, exchange.url)
  const originalNames = shortenToolNames(translated, dropped)
  const messages = session.memory.restore(moveToolImages(translated.messages, dropped), dropped)
  const pinned = pin({ ...translated, messages }, session.options, dropped)

  let request = pinned
  for (const { apply, change } of session.adaptations) {
    const adapted = apply(request)
    if (adapted) dropped.add(change)
    request = adapted ?? request
  }
  const unadapted = request === pinned ? undefined : pinned
  return { dialect, request, unadapted, dropped, writer, originalNames, clientModel: translated.model }
}

function isDeeperThan(value: unknown, depth: number): boolean {
  if (typeof value !== 'object' || value === null) return false
  return depth === 0 || Object.values(value).some((child) => isDeeperThan(child, depth - 1))
}
