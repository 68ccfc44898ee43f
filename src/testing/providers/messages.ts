import { refuseIf, SEALED, strayIn, THOUGHT } from './refusal.ts'
import { halves } from './responses.ts'

const FIELDS = `model max_tokens messages system tools tool_choice stream temperature top_p top_k stop_sequences metadata thinking
  output_config cache_control service_tier`
const blocksOf = (content) => (typeof content === 'string' ? [{ type: 'text', text: content }] : (content ?? []))
const thinks = ({ thinking }) => ['enabled', 'adaptive'].includes(thinking?.type)
export const markersIn = (body) => JSON.stringify(body).split('"cache_control":{').length - 1

export const messages = {
  route: /\/messages$/,
  error: (message, fields) => ({ type: 'error', error: { type: 'invalid_request_error', message, ...fields } }),

  check({ body, headers }) {
    refuseIf(!headers['anthropic-version'], 'anthropic-version: header is required')
    // A beta brings fields of its own.
    const stray = !headers['anthropic-beta'] && strayIn(body, FIELDS)
    refuseIf(stray, `${stray}: Extra inputs are not permitted`)
    refuseIf(!body.max_tokens, 'max_tokens: Field required')
    refuseIf(markersIn(body) > 4, 'A maximum of 4 blocks with cache_control may be provided.')
    refuseIf('temperature' in body && 'top_p' in body, '`temperature` and `top_p` cannot both be specified.')
    refuseIf(
      thinks(body) && (body.temperature ?? 1) !== 1,
      '`temperature` may only be set to 1 when thinking is enabled.',
    )
    refuseIf(
      body.thinking?.budget_tokens >= body.max_tokens,
      '`max_tokens` must be greater than `thinking.budget_tokens`.',
    )
    refuseIf(
      !thinks(body) && body.context_management?.edits?.some(({ type }) => type.startsWith('clear_thinking')),
      '`clear_thinking_20251015` strategy requires `thinking` to be enabled or adaptive',
    )
    for (const tool of body.tools ?? []) {
      refuseIf(
        ['oneOf', 'allOf', 'anyOf'].some((keyword) => tool.input_schema?.[keyword]),
        'input_schema does not support oneOf, allOf, or anyOf at the top level',
      )
      refuseIf(!tool.type && tool.input_schema?.type !== 'object', "input_schema.type: Input should be 'object'")
    }
    let open = []
    for (const { role, content } of [...body.messages, { role: 'user', content: 'End' }]) {
      const blocks = blocksOf(content)
      refuseIf(blocks.length === 0, 'All messages must have non-empty content.')
      if (role === 'system') continue
      for (const { type, text, signature, id } of blocks) {
        refuseIf(type === 'text' && !text.trim(), 'Text content blocks must be non-empty.')
        refuseIf(type === 'thinking' && signature !== SEALED, 'Invalid `signature` in `thinking` block')
        refuseIf(type === 'tool_use' && !/^[\w-]+$/.test(id), 'tool_use.id: String should match pattern')
      }
      const answered = blocks.slice(0, open.length).map(({ tool_use_id }) => tool_use_id)
      refuseIf(
        open.toSorted().join() !== answered.toSorted().join(),
        '`tool_use` ids were found without `tool_result`.',
      )
      open = blocks.filter(({ type }) => type === 'tool_use').map(({ id }) => id)
    }
  },

  reply({ id, text, calls }, { body }) {
    const content = [
      ...(thinks(body) ? [{ type: 'thinking', thinking: THOUGHT, signature: SEALED }] : []),
      ...(text ? [{ type: 'text', text }] : []),
      ...calls.map((call) => ({ type: 'tool_use', id: call.id, name: call.name, input: call.args })),
    ]
    // Only what a request marks is cached.
    const [read, written] = markersIn(body) > 0 ? [800, 200] : [0, 0]
    const input_tokens = Math.ceil(JSON.stringify(body).length / 4)
    const usage = {
      input_tokens,
      cache_read_input_tokens: read,
      cache_creation_input_tokens: written,
      output_tokens: 30,
    }
    const head = { id: `msg_${id}`, type: 'message', role: 'assistant', model: body.model }
    const stop = { stop_reason: calls.length > 0 ? 'tool_use' : 'end_turn', stop_sequence: null }
    return {
      document: { ...head, content, ...stop, usage },
      events: [
        { type: 'message_start', message: { ...head, content: [], usage: { ...usage, output_tokens: 1 } } },
        { type: 'ping' },
        ...content.flatMap(eventsOf),
        { type: 'message_delta', delta: stop, usage: { output_tokens: 30 } },
        { type: 'message_stop' },
      ],
    }
  },
}

function eventsOf(block, index) {
  const [empty, ...deltas] = {
    thinking: () => [
      { thinking: '', signature: '' },
      { type: 'thinking_delta', thinking: THOUGHT },
      { type: 'signature_delta', signature: SEALED },
    ],
    text: () => [{ text: '' }, ...halves(block.text).map((text) => ({ type: 'text_delta', text }))],
    tool_use: () => [
      { input: {} },
      ...halves(JSON.stringify(block.input)).map((partial_json) => ({ type: 'input_json_delta', partial_json })),
    ],
  }[block.type]()
  return [
    { type: 'content_block_start', index, content_block: { ...block, ...empty } },
    ...deltas.map((delta) => ({ type: 'content_block_delta', index, delta })),
    { type: 'content_block_stop', index },
  ]
}
