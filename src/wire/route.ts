import { chat } from './chat/dialect.ts'
import type { Dialect } from './dialect.ts'
import { gemini } from './gemini/dialect.ts'
import { messages } from './messages/dialect.ts'
import { responses } from './responses/dialect.ts'

export type Route = { dialect: Dialect } & (
  | { action: 'complete' }
  | { action: 'count'; render(tokens: number): unknown }
  | { action: 'probe'; render(model: string): unknown }
  | { action: 'unknown' }
)

/** Paths match by their ending, since clients differ on whether their base URL holds `/v1`. */
const POSTS: [RegExp, Route][] = [
  [/\/chat\/completions$/, { dialect: chat, action: 'complete' }],
  [/\/responses$/, { dialect: responses, action: 'complete' }],
  [/\/messages$/, { dialect: messages, action: 'complete' }],
  [/:(streamG|g)enerateContent$/, { dialect: gemini, action: 'complete' }],
  [
    /\/responses\/input_tokens$/,
    counting(responses, (input_tokens) => ({ object: 'response.input_tokens', input_tokens })),
  ],
  [/\/messages\/count_tokens$/, counting(messages, (input_tokens) => ({ input_tokens }))],
  [/:countTokens$/, counting(gemini, (totalTokens) => ({ totalTokens }))],
]

const GETS: [RegExp, Route][] = [
  [/^\/v1(beta|alpha)\/models$/, probe((id) => ({ models: [geminiModel(id)] }))],
  [/^\/v1(beta|alpha)\/models\/./, probe(geminiModel)],
  [
    /^(\/v1)*\/models$/,
    probe((id) => ({ object: 'list', data: [model(id)], has_more: false, first_id: id, last_id: id })),
  ],
  [/^(\/v1)*\/models\/./, probe(model)],
  [/^\/(health|api\/hello)?$/, probe(() => ({ status: 'ok' }))],
]

export function routeOf(method: string, path: string): Route {
  const routes = method === 'POST' ? POSTS : ['GET', 'HEAD'].includes(method) ? GETS : []
  const known = routes.find(([pattern]) => pattern.test(path))?.[1]
  if (known) return known
  const dialect = /^\/v1(beta|alpha)\//.test(path) ? gemini : path.includes('/messages') ? messages : chat
  return { dialect, action: 'unknown' }
}

function counting(dialect: Dialect, render: (tokens: number) => unknown): Route {
  return { dialect, action: 'count', render }
}

function probe(render: (model: string) => unknown): Route {
  return { dialect: chat, action: 'probe', render }
}

/** OpenAI's and Anthropic's clients list models at the same path, so this has the fields of both. */
function model(id: string): unknown {
  const anthropic = { type: 'model', display_name: id, created_at: new Date(0).toISOString() }
  return { id, object: 'model', created: 0, owned_by: 'agent-lab', ...anthropic }
}

function geminiModel(id: string): unknown {
  return { name: `models/${id}`, displayName: id, supportedGenerationMethods: ['generateContent', 'countTokens'] }
}
