import type { ChatRequest } from '../wire/chat.ts'
import type { TraceFiles } from './files.ts'
import type { RequestRow } from './rows.ts'

/**
 * The rows of `requests.jsonl`, one at a time. Equal messages and lists of tools are one object, so that keeping every
 * row takes the room of the conversation, not of all its repeats. They must not be changed.
 */
export async function* requestsIn(files: TraceFiles): AsyncGenerator<RequestRow> {
  const known = new Map<string, unknown>()
  const shared = <T>(value: T): T => {
    const key = JSON.stringify(value)
    if (!known.has(key)) known.set(key, value)
    return known.get(key) as T
  }
  const share = (request: ChatRequest | undefined): void => {
    if (Array.isArray(request?.messages)) request.messages = request.messages.map(shared)
    if (request?.tools) request.tools = shared(request.tools)
  }
  for await (const row of files.rows<RequestRow>('requests.jsonl')) {
    share(row.body)
    share(row.unadapted)
    yield row
  }
}
