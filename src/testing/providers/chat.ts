import { chunk, DONE } from '../fake-upstream.ts'
import { refuseIf } from './refusal.ts'

export const chat = {
  route: /\/chat\/completions$/,
  error: (message, fields) => ({
    error: { message, type: 'invalid_request_error', param: null, code: null, ...fields },
  }),

  check({ body }) {
    const { messages, tools, stream } = body
    refuseIf(body.stream_options && !stream, "'stream_options' is only allowed when 'stream' is enabled.")
    refuseIf(tools?.length === 0, "Invalid 'tools': empty array.")
    refuseIf(body.tool_choice && !tools, "'tool_choice' is only allowed when 'tools' are specified.")
    for (const tool of tools ?? []) refuseIf(!/^[\w-]{1,64}$/.test(tool.function?.name ?? ''), 'Invalid tool name.')
    let open = []
    for (const { role, tool_calls = [], tool_call_id } of [...messages, { role: 'user' }]) {
      refuseIf(!['system', 'user', 'assistant', 'tool'].includes(role), `unknown variant \`${role}\``)
      refuseIf(role === 'tool' && !open.includes(tool_call_id), 'A tool message must answer a preceding call.')
      refuseIf(role !== 'tool' && open.length > 0, 'Each tool call must be followed by its tool message.')
      open = role === 'tool' ? open.filter((id) => id !== tool_call_id) : tool_calls.map(({ id }) => id)
    }
  },

  /** `delta` and `usage` are a provider's own additions. */
  reply({ text, calls }, { body }, { delta = {}, call = {}, usage: more = {} } = {}) {
    const tool_calls = calls.map(({ id, name, args }, index) => ({
      index,
      id,
      type: 'function',
      function: { name, arguments: JSON.stringify(args) },
      ...(index === 0 && call),
    }))
    const finish_reason = calls.length > 0 ? 'tool_calls' : 'stop'
    const prompt_tokens = Math.ceil(JSON.stringify(body).length / 4)
    const usage = { prompt_tokens, completion_tokens: 30, total_tokens: prompt_tokens + 30, ...more }
    const content = Array.isArray(delta.content) ? [...delta.content, { type: 'text', text }] : text
    const message = { role: 'assistant', ...delta, content, ...(calls.length > 0 && { tool_calls }) }
    return {
      document: { ...chunk({}), object: 'chat.completion', choices: [{ index: 0, message, finish_reason }], usage },
      events: [
        chunk({ role: 'assistant', ...delta }),
        ...(text ? [chunk({ content: text })] : []),
        ...tool_calls.map((each) => chunk({ tool_calls: [each] })),
        chunk({}, finish_reason),
        ...(body.stream_options?.include_usage ? [{ ...chunk({}), choices: [], usage }] : []),
        DONE,
      ],
    }
  },
}
