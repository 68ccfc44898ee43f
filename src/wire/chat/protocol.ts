import { CACHE_MARK, type ChatMessage } from '../chat.ts'
import { type Fields, listOf, without } from '../json.ts'
import type { Protocol } from '../protocol.ts'
import { cachesOnRequest, isMarked, markContent, markConversation } from '../shared/caching.ts'
import { decodeChat } from './decode.ts'

const SAMPLERS = [
  ...['top_k', 'top_a', 'min_p', 'typical_p', 'samplers', 'mirostat', 'dynatemp_range', 'use_beam_search'],
  ...['frequency_penalty', 'presence_penalty', 'repetition_penalty', 'repeat_penalty', 'logit_bias'],
]
/** The other dialects' settings have no chat form that every upstream takes, so these would favour chat clients. */
const REASONING = [
  ...['reasoning_effort', 'reasoning', 'thinking', 'enable_thinking', 'thinking_budget', 'chat_template_kwargs'],
  'verbosity',
]

export const chatProtocol: Protocol = {
  name: 'chat',
  samplers: { greedy: { temperature: 0, top_p: 1, seed: 7 }, others: [...SAMPLERS, ...REASONING] },
  encode: (request) => request,
  confine: (body) => body,
  withEffort: (body, effort) => ({ ...without(body, ...REASONING), reasoning_effort: effort }),
  withCaching(body, model) {
    if (!cachesOnRequest(model) || isMarked(body)) return body
    const own = { ...body, messages: listOf(body.messages).map(withOwnMark) }
    return isMarked(own) ? own : { ...body, messages: markConversation(own.messages) }
  },
  decoder: () => decodeChat,
}

function withOwnMark(message: Fields): Fields {
  const mark = (message as ChatMessage)[CACHE_MARK]
  return mark ? { ...message, content: markContent(message.content, mark) } : message
}
