import type { Piece } from '../protocol.ts'

/** The ways in which a reply ends in good order, in every protocol's words, since gateways mix them. */
const IN_ORDER = {
  stop: ['stop', 'end_turn', 'stop_sequence', 'eos', 'eos_token', 'complete', 'pause_turn', 'compaction'],
  tool_calls: ['tool_calls', 'tool_call', 'function_call', 'tool_use'],
  length: [
    'length',
    'max_tokens',
    'max_output_tokens',
    'model_length',
    'model_context_window_exceeded',
    'continuation',
  ],
}
/** Some servers spell out that a reply is still going on. */
const NOT_YET = ['null', 'none', 'finish_reason_unspecified']
const FILTERS = /content.filter|refusal|safety|sensitive|guardrail|recitation|blocklist|prohibited|spii/

/** What an upstream's finish reason means. Any that is not known to be in order has kept the answer from the agent. */
export function finishOf(reason: string): Pick<Piece, 'finish' | 'withheld'> {
  const word = reason.toLowerCase()
  if (!word || NOT_YET.includes(word)) return {}
  const [finish] = Object.entries(IN_ORDER).find(([, words]) => words.includes(word)) ?? []
  return finish ? { finish } : { finish: FILTERS.test(word) ? 'content_filter' : 'stop', withheld: reason }
}
