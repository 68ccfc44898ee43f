import * as z from 'zod'
import { LabError, messageOf } from '../../../util/errors.ts'
import { suggest } from '../../../util/suggest.ts'
import { contains, parseExact, portableJson } from '../json.ts'
import { Refusal } from '../service.ts'
import type { Reply, ServiceCall } from '../types.ts'
import { bindMethods, type ServiceTerms } from './methods.ts'

export const MAX_CALLS = 1000
export const MAX_ARGUMENT_BYTES = 256 * 1024

/** In the form of an MCP tool. */
export interface MethodListing {
  name: string
  description: string
  inputSchema: object
}

/** One attempt's service, whatever the transport. */
export interface Dispatcher {
  readonly listing: MethodListing[]
  /** In order of arrival. */
  readonly calls: ServiceCall[]
  readonly droppedCalls: number
  /** Set once a method has thrown anything but a refusal. */
  readonly fault?: LabError
  /** Takes the arguments as JSON text. Never rejects. */
  call(method: string, json: string): Promise<Reply>
}

export function openDispatcher(terms: ServiceTerms): Dispatcher {
  const methods = bindMethods(terms)

  function dispatch(call: ServiceCall, json: string): unknown {
    const method = methods.get(call.method)
    const problem = readArguments(call, json)
    if (!method)
      throw new Refusal('unknown_method', `There is no such method. ${suggest(call.method, [...methods.keys()])}`)
    if (method.grant !== undefined && !terms.grants.includes(method.grant)) {
      throw new Refusal('not_granted', `${call.method} needs the grant "${method.grant}", which was not given.`)
    }
    if (problem) throw problem
    const input = method.input.safeParse(call.arguments)
    if (!input.success) throw new Refusal('invalid_arguments', z.prettifyError(input.error))
    return method.run(input.data)
  }

  const dispatcher = {
    listing: [...methods].map(([name, { description, grant, input }]) => ({
      name,
      description: grant ? `${description} Needs the grant "${grant}".` : description,
      inputSchema: z.toJSONSchema(input, { io: 'input', unrepresentable: 'any', target: 'draft-7' }),
    })),
    calls: [] as ServiceCall[],
    droppedCalls: 0,
    fault: undefined as LabError | undefined,
    async call(method: string, json: string): Promise<Reply> {
      if (dispatcher.calls.length >= MAX_CALLS) {
        dispatcher.droppedCalls++
        return { refusal: { code: 'too_many_calls', message: `An attempt may make ${MAX_CALLS} calls.` } }
      }
      const call: ServiceCall = { method: method.slice(0, 100), arguments: undefined }
      dispatcher.calls.push(call)
      try {
        call.result = JSON.parse(portableJson((await dispatch(call, json)) ?? null))
        return { result: call.result }
      } catch (cause) {
        if (cause instanceof Refusal) {
          call.refusal = { code: cause.code, message: cause.message }
        } else {
          const message = `The service's method ${method} threw: ${messageOf(cause)}. Fix it, or throw a Refusal.`
          dispatcher.fault ??= new LabError('SERVICE_FAILED', message, { cause })
          call.refusal = { code: 'service_failed', message: 'The service failed.' }
        }
        return { refusal: call.refusal }
      }
    },
  }
  return dispatcher
}

/** Puts the arguments on record, and says what is wrong with them for every method alike. */
function readArguments(call: ServiceCall, json: string): Refusal | undefined {
  if (Buffer.byteLength(json) > MAX_ARGUMENT_BYTES) {
    return new Refusal('invalid_arguments', `The arguments are over ${MAX_ARGUMENT_BYTES / 1024} KiB.`)
  }
  try {
    call.arguments = json.trim() === '' ? {} : parseExact(json)
  } catch (error) {
    return new Refusal('invalid_arguments', `The arguments are not JSON: ${messageOf(error)}.`)
  }
  if (!contains(call.arguments, (part) => typeof part === 'bigint')) return undefined
  // An MCP library has already rounded it, so neither transport may act on it.
  return new Refusal('unsafe_integer', 'A JSON number past 2^53 gets rounded in transit. Send a string of digits.')
}
