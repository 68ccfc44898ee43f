import { type Fields, fieldsOf, listOf, overlay, stringOf } from '../json.ts'
import type { Protocol } from '../protocol.ts'
import { isMarked, markContent, markConversation } from '../shared/caching.ts'
import { keepOwnTools } from '../shared/hosted-tools.ts'
import { messagesDecoder } from './decode.ts'
import { encodeMessages } from './encode.ts'

/** Tools that the provider defines and the agent runs, and the search among the agent's own deferred tools. */
const OWN_TYPES = /^(custom$|bash_|text_editor_|memory_|computer_|browser_|tool_search_)/

export const messagesProtocol: Protocol = {
  name: 'messages',
  // The protocol has no seed, and Claude refuses `top_p` beside `temperature`.
  samplers: { greedy: { temperature: 0 }, others: ['top_p', 'top_k'] },
  headers: /^anthropic-version$/,
  encode: encodeMessages,
  confine: (body, dropped) => keepOwnTools(body, ({ type }) => !type || OWN_TYPES.test(stringOf(type)), dropped),
  withEffort(body, effort) {
    const { display } = fieldsOf(body.thinking)
    if (effort === 'none') return withoutThinking(withLevel(body, undefined))
    return { ...withLevel(body, effort === 'minimal' ? 'low' : effort), thinking: { type: 'adaptive', display } }
  },
  withCaching(body) {
    if (isMarked(body)) return body
    return { ...body, system: markContent(body.system), messages: markConversation(listOf(body.messages)) }
  },
  decoder: messagesDecoder,
}

/** An edit that clears thinking is refused when there is none. */
function withoutThinking(body: Fields): Fields {
  const given = listOf(fieldsOf(body.context_management).edits)
  const edits = given.filter(({ type }) => !stringOf(type).startsWith('clear_thinking'))
  const off = { ...body, thinking: { type: 'disabled' } }
  return edits.length === given.length ? off : overlay(off, { context_management: edits.length > 0 ? { edits } : null })
}

function withLevel(body: Fields, effort: string | undefined): Fields {
  return effort || body.output_config ? overlay(body, { output_config: { effort } }) : body
}
