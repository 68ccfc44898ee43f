import { chatProtocol } from './chat/protocol.ts'
import type { DialectName } from './chat.ts'
import { geminiProtocol } from './gemini/protocol.ts'
import { messagesProtocol } from './messages/protocol.ts'
import type { Protocol } from './protocol.ts'
import { responsesProtocol } from './responses/protocol.ts'

export const PROTOCOLS: Readonly<Record<DialectName, Protocol>> = {
  chat: chatProtocol,
  responses: responsesProtocol,
  messages: messagesProtocol,
  gemini: geminiProtocol,
}
