import { chunk } from '../../testing/fake-upstream.ts'

const schema = { type: 'object', properties: { path: { type: 'string' } } }
const url = 'data:image/png;base64,AAAA'
const text = { type: 'text', text: 'So' }
const fn = { name: 'read', description: 'Reads.', parameters: schema, strict: true }
const common = { model: 'm', stream: true, temperature: 1 }

/** For each dialect, a request that has every part that its translator knows. */
export const FULL_REQUESTS = {
  chat: {
    ...common,
    stream_options: { include_usage: true },
    max_tokens: 9,
    messages: [
      { role: 'developer', content: [text] },
      { role: 'user', content: [text, { type: 'image_url', image_url: { url } }] },
      {
        role: 'assistant',
        reasoning_content: 'Hm',
        tool_calls: [
          { id: 'a', type: 'function', function: { name: 'read', arguments: '{}' } },
          { id: 'b', type: 'custom', custom: { name: 'patch', input: 'x' } },
        ],
      },
      { role: 'tool', tool_call_id: 'a', content: [text, { type: 'image_url', image_url: { url } }] },
      { role: 'tool', tool_call_id: 'b', content: JSON.stringify([{ type: 'image', data: 'AAAA' }]) },
    ],
    tools: [
      { type: 'function', function: fn },
      { type: 'custom', custom: { name: 'patch', format: { grammar: { syntax: 'lark', definition: 'x' } } } },
    ],
    tool_choice: { type: 'function', function: { name: 'read' } },
  },
  responses: {
    ...common,
    instructions: 'Rules',
    input: [
      { role: 'user', content: [text, { type: 'input_image', image_url: url }] },
      { type: 'reasoning', summary: [text], content: [text], encrypted_content: 'lab1:SG0=' },
      { type: 'message', role: 'assistant', content: 'So' },
      { type: 'function_call', call_id: 'a', namespace: 'fs', name: 'read', arguments: '{}' },
      { type: 'custom_tool_call', call_id: 'b', name: 'patch', input: 'x' },
      { type: 'function_call_output', call_id: 'a', output: [{ type: 'input_image', image_url: url }] },
      { type: 'custom_tool_call_output', call_id: 'b', output: 'ok' },
      { type: 'additional_tools', tools: [{ type: 'function', name: 'more' }] },
      { type: 'agent_message', content: [text] },
    ],
    tools: [
      { type: 'namespace', name: 'fs', tools: [{ type: 'function', ...fn }] },
      { type: 'custom', name: 'patch', format: { syntax: 'lark', definition: 'x' } },
    ],
    tool_choice: { type: 'function', namespace: 'fs', name: 'read' },
    text: { format: { type: 'json_schema', name: 'n', schema } },
  },
  messages: {
    ...common,
    system: [{ ...text, cache_control: { type: 'ephemeral' } }],
    messages: [
      { role: 'user', content: [text, { type: 'document', source: { type: 'text', data: 'So' } }] },
      {
        role: 'assistant',
        content: [{ type: 'thinking', thinking: 'Hm' }, text, { type: 'tool_use', id: 'a', name: 'read', input: {} }],
      },
      {
        role: 'user',
        content: [
          {
            type: 'tool_result',
            tool_use_id: 'a',
            is_error: true,
            content: [
              { type: 'image', source: { media_type: 'image/png', data: 'AAAA' } },
              { type: 'tool_reference', tool_name: 'read' },
              { type: 'search_result', content: [text] },
            ],
          },
        ],
      },
      { role: 'system', content: 'Mind!' },
    ],
    tools: [{ name: 'read', input_schema: schema, defer_loading: true }],
    tool_choice: { type: 'tool', name: 'read', disable_parallel_tool_use: true },
    output_config: { format: { type: 'json_schema', schema } },
  },
  gemini: {
    system_instruction: { parts: [{ text: 'Rules' }] },
    contents: [
      { role: 'user', parts: [{ text: 'So' }, { fileData: { mimeType: 'image/png', fileUri: url } }] },
      { role: 'model', parts: [{ text: 'Hm', thought: true }] },
      { role: 'model', parts: [{ functionCall: { name: 'read', args: {} }, thoughtSignature: 'x' }] },
      {
        role: 'user',
        parts: [
          { functionResponse: { name: 'read', response: { output: 'ok' }, parts: [{ inlineData: { data: 'AAAA' } }] } },
        ],
      },
    ],
    tools: [{ functionDeclarations: [{ name: 'read', parameters: { ...schema, anyOf: [schema], minItems: '1' } }] }],
    toolConfig: { functionCallingConfig: { mode: 'ANY', allowedFunctionNames: ['read'] } },
    generationConfig: { maxOutputTokens: 9, responseMimeType: 'application/json', responseSchema: schema },
  },
}

/** The chunks of a reply that has every part that the reader knows. */
export const FULL_REPLY = [
  chunk({ role: 'assistant', reasoning: 'Hm', reasoning_details: [{ type: 'reasoning.text', index: 0, text: 'Hm' }] }),
  chunk({ reasoning_content: 'm', content: [text] }),
  chunk({ content: 'So', tool_calls: [{ index: 0, id: 'a', function: { name: 'read', arguments: '{"a"' } }] }),
  chunk({ tool_calls: [{ index: 0, function: { arguments: ':1}' } }, { function: { name: 'b', arguments: {} } }] }),
  { ...chunk({}, 'tool_calls'), error: null },
  {
    choices: [],
    usage: {
      prompt_tokens: 9,
      completion_tokens: 5,
      total_tokens: 14,
      cost: 0.1,
      prompt_tokens_details: { cached_tokens: 2 },
      completion_tokens_details: { reasoning_tokens: 1 },
    },
  },
]
