import { countTokens } from 'gpt-tokenizer/encoding/o200k_base'
import { expect, it } from 'vitest'
import type { ChatRequest } from '../wire/chat.ts'
import { estimateRequest, estimateText } from './estimate-tokens.ts'

const prose = (lines: number) =>
  Array.from({ length: lines }, (_, n) => `Line ${n}: café, 友, f(x) => x + 1.`).join('\n')

it('counts ordinary text exactly', () => {
  expect(estimateText('')).toBe(0)
  expect(estimateText(prose(100))).toBe(countTokens(prose(100)))
})

it('counts special tokens and broken characters as text', () => {
  expect(estimateText('<|endoftext|>')).toBeGreaterThan(1)
  expect(estimateText('\ud83d <|im_start|>')).toBeGreaterThan(2)
})

it('is within 2% on text that it only samples', () => {
  const text = prose(30_000)
  expect(Math.abs(estimateText(text) / countTokens(text) - 1)).toBeLessThan(0.02)
})

it.each(['a', ' ', '\n', '友', '😀', '=', '/\n'])('finishes on 20 million of %j', (unit) => {
  expect(estimateText(unit.repeat(20_000_000))).toBeGreaterThan(100_000)
})

it('covers tools, calls, reasoning and output schemas', () => {
  const words = 'word '.repeat(100)
  const bare: ChatRequest = { model: 'm', messages: [{ role: 'assistant' }] }
  const call = { id: '1', type: 'function' as const, function: { name: 'f', arguments: words } }
  const additions: Partial<ChatRequest>[] = [
    { tools: [{ type: 'function', function: { name: 'f', description: words } }] },
    { messages: [{ role: 'assistant', tool_calls: [call] }] },
    { messages: [{ role: 'assistant', reasoning_content: words }] },
    { messages: [{ role: 'user', content: [{ type: 'text', text: words }] }] },
    { response_format: { type: 'json_schema', json_schema: { description: words } } },
  ]
  for (const addition of additions) {
    const added = estimateRequest({ ...bare, ...addition }) - estimateRequest(bare)
    expect(added).toBeGreaterThanOrEqual(100)
    expect(added).toBeLessThan(120)
  }
})

it('charges an image a flat rate, not by its bytes', () => {
  const image = { type: 'image_url' as const, image_url: { url: `data:image/png;base64,${'QUJD'.repeat(50_000)}` } }
  expect(estimateRequest({ model: 'm', messages: [{ role: 'user', content: [image] }] })).toBe(765 + 7)
})
