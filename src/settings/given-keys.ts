/** As a word of the name, or at its end: `x-portkey-provider` and `x-author` name no key. */
const IN_NAME = /(^|[-_.])(api)?(key|token|secret|auth)[-_.]|(key|token|secret|password|auth|authorization|cookie)$/i
/** A body has keys that are none, such as `prompt_cache_key`, and tokens too. */
const IN_BODY = /(api|access|private).?key|(auth|access|session).?token|secret|password|^auth(orization)?$/i
/** Deeper down, these are as likely to name a tag. */
const AT_TOP = /^(key|token)$/i

interface Extras {
  upstream?: string
  extraHeaders?: Record<string, string>
  extraBody?: Record<string, unknown>
}

/**
 * Some gateways take a key in the URL, in a header of their own or in the body. A value that is wrongly taken for one is
 * scrubbed from the model's replies too.
 */
export function keysIn({ upstream, extraHeaders = {}, extraBody }: Extras): string[] {
  const query = upstream ? [...new URL(upstream).searchParams] : []
  const named = [...query, ...Object.entries(extraHeaders)].filter(([name]) => IN_NAME.test(name))
  const atTop = Object.entries(extraBody ?? {}).flatMap(([name, value]) =>
    AT_TOP.test(name) && typeof value === 'string' ? value : [],
  )
  return [...named.map(withoutScheme), ...atTop, ...keysInBody(extraBody)]
}

/** A provider that quotes a key leaves out the `Bearer` or `Api-Key` before it. */
function withoutScheme([name, value]: [string, string]): string {
  return value.replace(/auth/i.test(name) ? /^[\w-]+ +/ : /^(bearer|basic) +/i, '')
}

function keysInBody(value: unknown, name = ''): string[] {
  if (typeof value === 'string') return IN_BODY.test(name) ? [withoutScheme([name, value])] : []
  return Object.entries(value ?? {}).flatMap(([field, inner]) => keysInBody(inner, Array.isArray(value) ? name : field))
}
