import type { AttemptRecord } from '../results/schema.ts'
import { type End, FAULT_TABLE } from './fault-table.ts'

const ENOUGH = 3

/** Notices when the provider turns the first cases away in the same words, so that the rest need not be tried. */
export class Refusals {
  /** For each refusal, the tool of each attempt that it ended. */
  readonly #seen = new Map<string, string[]>()
  /** The tools that the model has answered. */
  readonly #served = new Set<string>()
  readonly #stopped = new Map<string, End>()
  #stoppedAll?: End

  note(tool: string, { ending }: End, { check, orchestration }: AttemptRecord): void {
    if (orchestration.turns > 0 && !FAULT_TABLE[ending].stopsWhenRepeated) this.#served.add(tool)
    if (!FAULT_TABLE[ending].stopsWhenRepeated || this.#served.has(tool)) return
    // Request ids differ from one refusal to the next.
    const words = check.replace(/\b(?=[\w-]*\d)[\w-]{16,}/g, '')
    const tools = [...(this.#seen.get(words) ?? []), tool]
    this.#seen.set(words, tools)
    const end = (whose: string): End => ({ ending, cause: `${whose} all met the same refusal. ${check}` })
    if (tools.filter((each) => each === tool).length >= ENOUGH)
      this.#stopped.set(tool, end(`The first cases of ${tool}`))
    // One agent's refusal may be about its own requests, and says nothing of the others.
    if (tools.length >= ENOUGH && new Set(tools).size > 1 && this.#served.size === 0) {
      this.#stoppedAll ??= end('Its first cases')
    }
  }

  /** Why a further case of this tool is pointless. */
  stop(tool: string): End | undefined {
    return this.#stoppedAll ?? this.#stopped.get(tool)
  }
}
