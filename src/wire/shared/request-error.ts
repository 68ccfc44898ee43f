import * as z from 'zod'

const compiled = new WeakMap<z.ZodType, z.ZodType>()

/** A request that is the client's to fix. */
export class RequestError extends Error {
  override readonly name = 'RequestError'
  readonly status: number

  constructor(message: string, status = 400) {
    super(message)
    this.status = status
  }
}

/** A request that a provider would take, and the proxy cannot. */
export class UnsupportedError extends RequestError {}

/** `where` is the place of the value in the request, when it is not the whole of it. */
export function parseRequest<T>(schema: z.ZodType<T>, value: unknown, where?: string): T {
  if (!compiled.has(schema)) compiled.set(schema, z.compile(schema))
  const result = (compiled.get(schema) as typeof schema).safeParse(value)
  if (result.success) return result.data
  const problems = result.error.issues
    .slice(0, 3)
    .map(({ path, message }) => `${[...(where ? [where] : []), ...path].join('.') || 'body'}: ${message}`)
  throw new RequestError(`The request is not valid. ${problems.join('; ')}.`)
}
