import { expect, it } from 'vitest'
import { readUsage } from './usage.ts'

const CHAT = { prompt_tokens: 100, completion_tokens: 30, total_tokens: 130 }
const CACHE = { cache_read_input_tokens: 70, cache_creation_input_tokens: 10 }
const PARTS = {
  upstream_inference_cost: null,
  upstream_inference_prompt_cost: 0.5,
  upstream_inference_completions_cost: 0.25,
}

it.each([
  ['chat', { ...CHAT, prompt_tokens_details: { cached_tokens: 70, cache_write_tokens: 10 } }],
  [
    'Responses',
    { input_tokens: 100, output_tokens: 30, input_tokens_details: { cached_tokens: 70, cache_write_tokens: 10 } },
  ],
  ['Messages', { input_tokens: 20, output_tokens: 30, ...CACHE }],
  [
    'Messages, with a total that a gateway added',
    { input_tokens: 75, output_tokens: 30, total_tokens: 105, ...CACHE },
    155,
  ],
  ["a gateway's, with the cache inside the prompt", { ...CHAT, ...CACHE }],
  ["a gateway's, with the cache only in the total", { ...CHAT, prompt_tokens: 20, ...CACHE }],
  ["a gateway's, with the cache in no sum", { prompt_tokens: 20, completion_tokens: 30, total_tokens: 50, ...CACHE }],
])('reads the same counts from the shape of %s', (_, raw, prompt = 100) => {
  expect(readUsage(raw)).toEqual({ prompt, completion: 30, cached: 70, cacheWrite: 10, reasoning: 0 })
})

it.each([
  { promptTokenCount: 100, candidatesTokenCount: 20, thoughtsTokenCount: 10 },
  { ...CHAT, completion_tokens: 20 },
  { ...CHAT, completion_tokens_details: { reasoning_tokens: 10 } },
])('counts thoughts as output once in %j', (raw) => {
  expect(readUsage(raw)).toMatchObject({ prompt: 100, completion: 30, reasoning: 10 })
})

it.each([
  [{ cost: 0.5 }, 0.5],
  [{ cost: '0.5' }, 0.5],
  [{ cost: { total_cost: 0.5 } }, 0.5],
  [{ estimated_cost: 0.5 }, 0.5],
  [{ cost_in_usd_ticks: 5e9 }, 0.5],
  [{ cost: 0.5, cost_details: { upstream_inference_cost: 0.5 } }, 0.5],
  [{ cost: 0, is_byok: true, cost_details: { upstream_inference_cost: 0.5 } }, 0.5],
  [{ cost: 0.25, is_byok: true, cost_details: { upstream_inference_cost: 0.5 } }, 0.75],
  [{ cost: 0, is_byok: true, cost_details: PARTS }, 0.75],
  [{ cost: 0, is_byok: true }, undefined],
  [{ cost: -1 }, undefined],
  [{ cost: 0 }, 0],
])('takes %j for a charge of %s', (charge, usd) => {
  expect(readUsage({ ...CHAT, ...charge }).costUsd).toBe(usd)
})
