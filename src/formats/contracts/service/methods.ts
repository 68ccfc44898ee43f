import * as z from 'zod'
import { mismatch } from '../mismatch.ts'
import { Refusal } from '../service.ts'
import type { Review, ServiceDefinition } from '../types.ts'

export interface ServiceTerms {
  service?: ServiceDefinition
  reviews: readonly Review[]
  grants: readonly string[]
  /** The user opted in to the scripted review. */
  review: boolean
}

export interface LiveMethod {
  description: string
  grant?: string
  input: z.ZodType
  run(input: unknown): unknown
}

const fileProposal = z.strictObject({ file: z.string(), content: z.string() })

/** The methods of one attempt, bound to a fresh state: the service's own, and those that reviews bring with them. */
export function bindMethods({ service, reviews, review: optedIn }: ServiceTerms): Map<string, LiveMethod> {
  let state = service?.state
  const history = { undo: [] as unknown[], redo: [] as unknown[] }
  const methods = new Map<string, LiveMethod>()

  function submit(isThis: (review: Review) => boolean): { review: 'accepted' } {
    const announced = reviews.find(isThis)
    if (!announced) throw new Refusal('review_unannounced', 'This task announced no review of that change.')
    if (!optedIn) throw new Refusal('review_unavailable', 'Nobody reviews changes without --review scripted.')
    if (announced.decision === 'reject') throw new Refusal('review_rejected', 'The reviewer rejected the change.')
    return { review: 'accepted' }
  }

  function step(from: 'undo' | 'redo', to: 'undo' | 'redo'): unknown {
    if (history[from].length === 0) throw new Refusal(`nothing_to_${from}`, `There is no change to ${from}.`)
    history[to].push(state)
    state = history[from].pop()
    return { undoable: history.undo.length, redoable: history.redo.length }
  }

  for (const [name, method] of Object.entries(service?.methods ?? {})) {
    if ('run' in method) {
      methods.set(name, { ...method, run: (input) => method.run(input, structuredClone(state)) })
      continue
    }
    methods.set(name, {
      ...method,
      description: `${method.description} It takes effect only if a review accepts it.`,
      run(input) {
        const next = method.change(input, structuredClone(state))
        const verdict = submit(
          (one) => 'method' in one && one.method === name && !mismatch(method.input.parse(one.arguments), input),
        )
        history.undo.push(state)
        history.redo.length = 0
        state = next
        return verdict
      },
    })
  }
  if (Object.values(service?.methods ?? {}).some((method) => 'change' in method)) {
    const input = z.strictObject({})
    methods.set('undo', { description: 'Takes back the last accepted change.', input, run: () => step('undo', 'redo') })
    methods.set('redo', { description: 'Applies an undone change again.', input, run: () => step('redo', 'undo') })
  }
  if (reviews.some((one) => 'file' in one)) {
    methods.set('propose_file', {
      description: 'Asks for review of the whole new content of a file. Once it is accepted, write exactly that.',
      input: fileProposal,
      run: (input) => submit((one) => 'file' in one && one.file === fileProposal.parse(input).file),
    })
  }
  return methods
}
