import { Unsupported } from './unsupported.ts'

export type Variables = Readonly<Record<string, string>>

const WHOLE = /^\$\{([^}:]+)(?::-(.*))?\}$/s
const EMBEDDED = /\$\{(\w+)(?::-([^}]*))?\}/g
const COMPOSE = /\$(?:(\$)|([a-z_]\w*)|\{(\w+)(?:(:?)([-+?])((?:\$\{[^}]*\}|[^}])*))?\})/gi
const CREDENTIAL = /key|secret|token|password|credential|auth/i

const own = (given: Variables, name: string): string | undefined =>
  Object.hasOwn(given, name) ? given[name] : undefined

function missing(name: string): never {
  throw new Unsupported(`the variable ${name}. Set it and name it in LAB_TASK_ENV, unless it holds the model's key`)
}

/** In `task.toml`, only a whole value is a template. */
export function resolveTable(table: Variables, allowed: Variables): Record<string, string> {
  return Object.fromEntries(
    Object.entries(table).map(([key, value]) => {
      const [, name, fallback] = WHOLE.exec(value) ?? []
      return [key, name ? (own(allowed, name) ?? fallback ?? missing(name)) : value]
    }),
  )
}

export function resolveHeader(value: string, allowed: Variables): string {
  return value.replace(
    EMBEDDED,
    (_, name: string, fallback?: string) => own(allowed, name) ?? fallback ?? missing(name),
  )
}

/** Compose takes an unset variable as empty. A service without its credential would fail the agent, so that skips. */
export function interpolate(text: string, given: Variables): string {
  return text.replace(COMPOSE, (_, dollar, bare, braced, colon, operator, word = '') => {
    if (dollar) return '$'
    const name: string = bare ?? braced
    const value = own(given, name)
    const isSet = colon ? Boolean(value) : value !== undefined
    if (operator === '+') return isSet ? interpolate(word, given) : ''
    if (isSet) return value ?? ''
    if (operator === '-') return interpolate(word, given)
    return operator === '?' || CREDENTIAL.test(name) ? missing(name) : ''
  })
}
