import type { Dialect } from '../dialect.ts'
import { messagesError } from './error.ts'
import { readMessagesRequest } from './request.ts'
import { messagesStreamWriter, messagesWholeWriter } from './writer.ts'

export const messages: Dialect = {
  name: 'messages',
  translate(body) {
    const dropped = new Set<string>()
    const request = readMessagesRequest(body, dropped)
    return { request, dropped, writer: request.stream ? messagesStreamWriter : messagesWholeWriter }
  },
  errorBody: messagesError,
}
