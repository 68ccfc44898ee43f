import type { Dialect } from '../dialect.ts'
import { fieldsOf } from '../json.ts'
import { openAiError } from './error.ts'
import { readChatRequest } from './request.ts'
import { chatStreamWriter, chatWholeWriter } from './writer.ts'

export const chat: Dialect = {
  name: 'chat',
  translate(body) {
    const dropped = new Set<string>()
    const { request, custom } = readChatRequest(body, dropped)
    const includeUsage = fieldsOf(request.stream_options).include_usage === true
    return {
      request,
      dropped,
      writer: (meta) => (request.stream ? chatStreamWriter(meta, custom, includeUsage) : chatWholeWriter(meta, custom)),
    }
  },
  errorBody: openAiError,
}
