import type { Failure } from '../dialect.ts'
import type { Fields } from '../json.ts'

const TYPES: Record<number, string> = {
  401: 'authentication_error',
  402: 'billing_error',
  403: 'permission_error',
  404: 'not_found_error',
  413: 'request_too_large',
  429: 'rate_limit_error',
  503: 'overloaded_error',
  529: 'overloaded_error',
}

export function messagesError({ status, message, reason }: Failure): { type: string; error: Fields; request_id: null } {
  const type = TYPES[status] ?? (status >= 500 ? 'api_error' : 'invalid_request_error')
  // Clients compact their history when they see these words.
  const text =
    reason === 'overflow' && !message.startsWith('prompt is too long') ? `prompt is too long: ${message}` : message
  return { type: 'error', error: { type, message: text }, request_id: null }
}
