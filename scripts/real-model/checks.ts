import assert from 'node:assert/strict'
import { askThrough, FINISH, type Mode, type Sdks } from '../../src/proxy/testing/clients.ts'

/** Throws, or says what it saw. The model is tiny, so nothing here relies on its being clever. */
type Check = (clients: Sdks, mode: Mode) => Promise<string>

const CITY = {
  type: 'object',
  properties: { city: { type: 'string', enum: ['Paris', 'Rome'] } },
  required: ['city'],
  additionalProperties: false,
}
const STRUCTURED = {
  chat: { response_format: { type: 'json_schema', json_schema: { name: 'city', schema: CITY } } },
  responses: { text: { format: { type: 'json_schema', name: 'city', schema: CITY } } },
  messages: { output_config: { format: { type: 'json_schema', schema: CITY } } },
  gemini: { responseMimeType: 'application/json', responseJsonSchema: CITY },
}
const MUST_CALL = {
  chat: { tool_choice: 'required' },
  responses: { tool_choice: 'required' },
  messages: { tool_choice: { type: 'any' } },
  gemini: { toolConfig: { functionCallingConfig: { mode: 'ANY' } } },
}
const QUESTION = 'What is the capital of France?'

export const CHECKS: Record<string, Check> = {
  async text(clients, mode) {
    const { text } = await askThrough(clients, mode, { prompt: QUESTION, maxTokens: 12 })
    assert.match(text, /Paris/)
    return JSON.stringify(text)
  },

  async 'token cap'(clients, mode) {
    const { finish } = await askThrough(clients, mode, { prompt: 'Tell a long story.', maxTokens: 3 })
    assert.equal(finish, FINISH[mode.dialect].length)
    return String(finish)
  },

  async 'structured output'(clients, mode) {
    const { text } = await askThrough(clients, mode, { prompt: QUESTION, extra: STRUCTURED[mode.dialect] })
    assert.ok(CITY.properties.city.enum.includes(JSON.parse(text).city))
    return JSON.stringify(JSON.parse(text))
  },

  async 'tool loop'(clients, mode) {
    const ask = { prompt: 'Read the file a.txt.', tools: ['read'] }
    const first = await askThrough(clients, mode, { ...ask, extra: MUST_CALL[mode.dialect] })
    assert.deepEqual([first.calls[0]?.name, first.finish], ['read', FINISH[mode.dialect].tools])
    await askThrough(clients, mode, { ...ask, after: first, maxTokens: 2 })
    return JSON.stringify(first.calls[0]?.args)
  },

  async 'over-long prompt'(clients, mode) {
    await assert.rejects(askThrough(clients, mode, { prompt: 'word '.repeat(9000) }), {
      status: 400,
      ...(mode.dialect === 'messages' && { message: /prompt is too long/ }),
      ...(['chat', 'responses'].includes(mode.dialect) && { code: 'context_length_exceeded' }),
    })
    return 'refused in the form that clients recover from'
  },
}
