import { expect, it } from 'vitest'
import { endpointOf } from './endpoint.ts'

it.each([
  ['chat', 'http://h', 'http://h/v1/chat/completions'],
  ['chat', 'http://h/v1/', 'http://h/v1/chat/completions'],
  ['chat', 'http://h/zen', 'http://h/zen/v1/chat/completions'],
  ['chat', 'http://h/v1beta/openai', 'http://h/v1beta/openai/chat/completions'],
  ['chat', 'http://h/d/chat/completions?api-version=1', 'http://h/d/chat/completions?api-version=1'],
  [
    'chat',
    'http://h/openai/deployments/d?api-version=1',
    'http://h/openai/deployments/d/chat/completions?api-version=1',
  ],
  ['responses', 'http://h/openai/v1', 'http://h/openai/v1/responses'],
  ['responses', 'http://h/v1/responses', 'http://h/v1/responses'],
  ['messages', 'http://h', 'http://h/v1/messages'],
  ['messages', 'http://h/anthropic', 'http://h/anthropic/v1/messages'],
  ['gemini', 'http://h', 'http://h/v1beta/models/m:streamGenerateContent?alt=sse'],
  ['gemini', 'http://h/v1/models', 'http://h/v1/models/m:streamGenerateContent?alt=sse'],
])('finds the %s endpoint of %s', (protocol, base, url) => {
  expect(endpointOf(base, protocol, 'm', true).href).toBe(url)
})
