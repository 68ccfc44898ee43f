import type { ChatRequest } from '../wire/chat.ts'
import type { TraceFiles } from './files.ts'
import type { RequestRow } from './rows.ts'
import { sharingParser } from './sharing-parser.ts'

/**
 * The rows of `requests.jsonl`, one at a time. Equal messages and lists of tools are one object, so that keeping every
 * row takes the room of the conversation, not of all its repeats. They must not be changed.
 */
export async function* requestsIn(files: TraceFiles): AsyncGenerator<RequestRow> {
  let last: ChatRequest['tools']
  for await (const row of files.rows<RequestRow>('requests.jsonl', sharingParser())) {
    const { body } = row
    if (body && Array.isArray(body.tools)) {
      if (body.tools.length === last?.length && body.tools.every((tool, at) => tool === last?.[at])) body.tools = last
      last = body.tools
    }
    yield row
  }
}
