import type { ChatRequest } from '../../wire/chat.ts'
import { instanceOf } from './instance.ts'
import { type Schema, simplify } from './json-schema.ts'

const TEXT = 'Scripted run'

/** For titles, routers and summaries: a few words, or a valid instance of the schema that is asked for. */
export function sideReply(request: ChatRequest): string {
  const format = request.response_format as { type?: string; json_schema?: { schema?: Schema } } | undefined
  if (!format?.type?.startsWith('json')) return TEXT
  return JSON.stringify(instanceOf(simplify(format.json_schema?.schema ?? { type: 'object' }), TEXT))
}
