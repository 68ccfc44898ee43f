import { chat } from './chat.ts'
import { refuseIf, SEALED, strayIn, THOUGHT } from './refusal.ts'

const FIELDS = `model input instructions tools tool_choice parallel_tool_calls stream stream_options store include reasoning text
  temperature top_p max_output_tokens metadata user prompt_cache_key prompt_cache_retention service_tier truncation
  safety_identifier client_metadata context_management`

export const responses = {
  route: /\/responses$/,
  error: chat.error,

  check({ body }) {
    const stray = strayIn(body, FIELDS)
    refuseIf(stray, `Unknown parameter: '${stray}'.`, { param: stray, code: 'unknown_parameter' })
    refuseIf(body.max_output_tokens < 16, "Invalid 'max_output_tokens': integer below minimum value.")
    const items = Array.isArray(body.input) ? body.input : []
    const ids = (kind) => items.filter(({ type }) => kind.test(type)).map(({ call_id }) => call_id)
    const [calls, outputs] = [ids(/^(function|custom_tool)_call$/), ids(/_call_output$/)]
    for (const id of calls) refuseIf(!outputs.includes(id), `No tool output found for function call ${id}.`)
    for (const id of outputs) refuseIf(!calls.includes(id), `No tool call found for function call output ${id}.`)
    for (const [index, { type, id, role, content, encrypted_content }] of items.entries()) {
      const wrong = Array.isArray(content) && content.find((part) => role === 'assistant' && part.type === 'input_text')
      refuseIf(wrong, "Invalid value: 'input_text'. Supported values are: 'output_text' and 'refusal'.")
      if (type !== 'reasoning') continue
      refuseIf(!encrypted_content && body.store === false, `Item with id '${id}' not found.`, { status: 404 })
      refuseIf(encrypted_content && encrypted_content !== SEALED, 'The encrypted content could not be verified.')
      const next = items[index + 1]
      refuseIf(!next || next.role === 'user', `Item '${id}' was provided without its required following item.`)
    }
  },

  reply({ id, text, calls }, { body }) {
    const sealed = body.include?.includes('reasoning.encrypted_content') && { encrypted_content: SEALED }
    const part = { type: 'output_text', text, annotations: [] }
    const output = [
      { type: 'reasoning', id: `rs_${id}`, summary: [{ type: 'summary_text', text: THOUGHT }], ...sealed },
      ...(text ? [{ type: 'message', id: `msg_${id}`, role: 'assistant', status: 'completed', content: [part] }] : []),
      ...calls.map((call) => ({
        type: 'function_call',
        id: `fc_${call.id}`,
        call_id: call.id,
        name: call.name,
        arguments: JSON.stringify(call.args),
        status: 'completed',
      })),
    ]
    const input_tokens = Math.ceil(JSON.stringify(body).length / 4)
    const usage = {
      input_tokens,
      input_tokens_details: { cached_tokens: 8 },
      output_tokens: 30,
      output_tokens_details: { reasoning_tokens: 10 },
      total_tokens: input_tokens + 30,
    }
    const head = { id: `resp_${id}`, object: 'response', created_at: 1, model: body.model, error: null }
    const document = { ...head, status: 'completed', output, usage }
    const events = [
      { type: 'response.created', response: { ...head, status: 'in_progress', output: [] } },
      ...output.flatMap(eventsOf),
      { type: 'response.completed', response: document },
    ]
    return { document, events: events.map((event, sequence_number) => ({ ...event, sequence_number })) }
  },
}

function eventsOf(item, output_index) {
  const event = (type, fields) => ({ type: `response.${type}`, output_index, item_id: item.id, ...fields })
  const [empty, ...inside] = {
    reasoning: () => [
      { summary: [] },
      event('reasoning_summary_part.added', { summary_index: 0, part: { type: 'summary_text', text: '' } }),
      event('reasoning_summary_text.delta', { summary_index: 0, delta: THOUGHT }),
    ],
    message: () => [
      { content: [] },
      event('content_part.added', { content_index: 0, part: { ...item.content[0], text: '' } }),
      ...halves(item.content[0].text).map((delta) => event('output_text.delta', { content_index: 0, delta })),
    ],
    function_call: () => [
      { arguments: '' },
      ...halves(item.arguments).map((delta) => event('function_call_arguments.delta', { delta })),
    ],
  }[item.type]()
  return [event('output_item.added', { item: { ...item, ...empty } }), ...inside, event('output_item.done', { item })]
}

export const halves = (text) => [text.slice(0, text.length / 2), text.slice(text.length / 2)]
