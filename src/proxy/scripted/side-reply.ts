import type { ChatRequest } from '../../wire/chat.ts'
import type { Reply } from './conversation.ts'
import { instanceOf, objectFor } from './instance.ts'
import { type Schema, simplify } from './json-schema.ts'

const TEXT = 'Scripted run'

interface Demands {
  response_format?: { type?: string; json_schema?: { schema?: Schema } }
  tool_choice?: string | { function?: { name?: string } }
}

/** For titles, routers and summaries: a few words, or a valid instance of the schema or tool that is demanded. */
export function sideReply(request: ChatRequest): Reply {
  const { response_format: format, tool_choice: choice } = request as Demands
  const forced = typeof choice === 'object' ? choice?.function?.name : undefined
  const tool = request.tools?.find((each) => each.function.name === forced || choice === 'required')?.function
  if (tool) return [{ name: tool.name, arguments: objectFor(simplify(tool.parameters ?? {}), TEXT) }]
  if (!format?.type?.startsWith('json')) return TEXT
  return JSON.stringify(instanceOf(simplify(format.json_schema?.schema ?? { type: 'object' }), TEXT))
}
