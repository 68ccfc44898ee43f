import type { Call } from '../dialect.ts'
import { fieldsOf, isFields, parseJson, present, stringOf } from '../json.ts'

interface Draft extends Omit<Call, 'truncated'> {
  index?: number
}

/** Puts tool calls together from fragments whose indexes and ids cannot be relied on. */
export class CallCollector {
  readonly #drafts: Draft[] = []
  /** Characters of arguments so far. */
  size = 0

  get started(): boolean {
    return this.#drafts.length > 0
  }

  /** Some call's arguments have begun and not ended. */
  get isMidCall(): boolean {
    return this.finish(false).some(({ truncated }) => truncated)
  }

  get arguments(): string[] {
    return this.#drafts.map((draft) => draft.arguments)
  }

  /** Takes the `tool_calls` of one chunk. */
  add(fragments: unknown[]): void {
    for (const [position, fragment] of fragments.entries()) {
      if (!isFields(fragment)) continue
      const { index, id, type: _, function: given, ...extra } = fragment
      const { name, arguments: args } = fieldsOf(given)
      const next: Draft = {
        index: typeof index === 'number' ? index : undefined,
        id: stringOf(id).trim(),
        name: stringOf(name),
        arguments: isFields(args) ? JSON.stringify(args) : stringOf(args),
        extra: present(extra),
      }
      this.size += next.arguments.length
      const draft = this.#continued(next, fragments.length - position)
      if (!draft) {
        this.#drafts.push(next)
        continue
      }
      draft.id ||= next.id
      if (next.name !== draft.name) draft.name += next.name
      draft.arguments += next.arguments
      draft.extra = { ...draft.extra, ...next.extra }
    }
  }

  /** `capped` says that the reply ran into the token cap, so a last call without arguments never got to them. */
  finish(capped: boolean): Call[] {
    const named = this.#drafts.filter(({ name }) => name)
    return named.map(({ id, name, arguments: args, extra }, position) => {
      const empty = ['', 'null'].includes(args.trim())
      const truncated = empty ? capped && position === named.length - 1 : !isComplete(args)
      return { id, name, arguments: empty && !truncated ? '{}' : args, truncated, extra }
    })
  }

  /** `fromEnd` is 1 for the last fragment of its chunk. */
  #continued(next: Draft, fromEnd: number): Draft | undefined {
    const peers = next.index === undefined ? this.#drafts : this.#drafts.filter(({ index }) => index === next.index)
    const sameId = next.id ? peers.findLast(({ id }) => id === next.id) : undefined
    const byPosition = next.index === undefined && !next.name ? peers.at(-fromEnd) : undefined
    const draft = sameId ?? byPosition ?? peers.at(-1)
    if (!draft || !next.name || !draft.name) return draft
    if (sameId) return next.arguments.trim() && isComplete(draft.arguments) ? undefined : draft
    if (next.id || isComplete(draft.arguments)) return undefined
    return next.index === undefined && next.name !== draft.name ? undefined : draft
  }
}

function isComplete(args: string): boolean {
  return args.trimEnd().endsWith('}') && isFields(parseJson(args))
}
