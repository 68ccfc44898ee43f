import { type Fields, fieldsOf, isFields, overlay, stringOf } from '../json.ts'
import type { Protocol } from '../protocol.ts'
import { cachesOnRequest, EPHEMERAL } from '../shared/caching.ts'
import { keepOwnTools } from '../shared/hosted-tools.ts'
import { responsesDecoder } from './decode.ts'
import { encodeResponses } from './encode.ts'

const OWN_TYPES = ['function', 'custom', 'namespace', 'tool_search', 'apply_patch', 'local_shell', 'computer']

function isOwn({ type, environment }: Fields): boolean {
  return type === 'shell' ? (fieldsOf(environment).type ?? 'local') === 'local' : OWN_TYPES.includes(stringOf(type))
}

export const responsesProtocol: Protocol = {
  name: 'responses',
  samplers: { greedy: { temperature: 0, top_p: 1 }, others: ['top_k', 'frequency_penalty', 'presence_penalty'] },
  // They select the request's form, and keep a conversation on the machine that has its cache.
  headers: /^(x-openai-|x-codex-|session[-_]id$|thread[-_]id$)/,
  encode: encodeResponses,
  confine(body, dropped) {
    const confined = (item: unknown): unknown =>
      isFields(item) && item.tools ? { tools: [], ...keepOwnTools(item, isOwn, dropped) } : item
    const input = Array.isArray(body.input) ? body.input.map(confined) : body.input
    return keepOwnTools({ ...body, input }, isOwn, dropped)
  },
  withEffort: (body, effort) => overlay(body, { reasoning: { effort } }),
  withCaching: (body, model) => (cachesOnRequest(model) ? { cache_control: EPHEMERAL, ...body } : body),
  decoder: responsesDecoder,
}
