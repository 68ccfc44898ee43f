import { chat } from './chat/dialect.ts'
import type { Dialect } from './dialect.ts'

export type Route = { dialect: Dialect } & (
  | { action: 'complete' }
  | { action: 'count'; render(tokens: number): unknown }
  | { action: 'probe'; render(model: string): unknown }
  | { action: 'unknown' }
)

export function routeOf(method: string, path: string): Route {
  if (method === 'POST' && path.endsWith('/chat/completions')) return { dialect: chat, action: 'complete' }
  return { dialect: chat, action: 'unknown' }
}
