import type * as z from 'zod'
import { LabError } from '../../util/errors.ts'
import type { Method, ServiceDefinition } from './types.ts'

const RESERVED = ['undo', 'redo', 'propose_file']

/** Thrown by a service's method to refuse a call. Any other error makes the attempt `errored`. */
export class Refusal extends Error {
  override readonly name = 'Refusal'
  /** Stable, in lower snake case, for evidence to match on. */
  readonly code: string

  constructor(code: string, message: string) {
    super(message)
    this.code = code
  }
}

/** A fixture service for contract scenarios. Its methods are offered over HTTP or MCP, as `--transport` says. */
export function defineService<Inputs extends Record<string, z.ZodType>, State = undefined>(service: {
  state?: State
  methods: { [Name in keyof Inputs]: Method<NoInfer<State>, Inputs[Name]> }
}): ServiceDefinition {
  const bad = Object.keys(service.methods).find((name) => RESERVED.includes(name) || !/^[\w-]{1,40}$/.test(name))
  if (bad !== undefined) {
    throw new LabError(
      'BAD_CONTRACT',
      `A method cannot be called "${bad}". Use up to 40 letters, digits, _ and -, and none of ${RESERVED.join(', ')}.`,
    )
  }
  return service
}
