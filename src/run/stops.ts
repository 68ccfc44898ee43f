import type { AttemptRecord } from '../results/schema.ts'
import { memoize } from '../util/memoize.ts'
import { type End, FAULT_TABLE } from './fault-table.ts'

const ENOUGH = 3

/** Knows when a fault has made further cases pointless. Only the budget reaches past the model that met it. */
export class Stops {
  readonly #ofModel = memoize((_name: string) => new ModelStops())
  #budget?: End

  note(model: string, tool: string, { ending }: End, record: AttemptRecord): void {
    if (ending === 'budget') this.#budget ??= { ending, cause: record.check }
    else this.#ofModel(model).note(tool, ending, record)
  }

  /** Why a further case of this tool on this model is pointless. */
  reason(model: string, tool: string): End | undefined {
    return this.#budget ?? this.#ofModel(model).reason(tool)
  }
}

class ModelStops {
  /** For each refusal, the tool of each attempt that it ended. */
  readonly #refusals = new Map<string, string[]>()
  /** The tools that the model has answered. */
  readonly #served = new Set<string>()
  readonly #stopped = new Map<string, End>()
  #stoppedAll?: End

  note(tool: string, ending: End['ending'], { check, orchestration }: AttemptRecord): void {
    const { stopsSweep, stopsWhenRepeated } = FAULT_TABLE[ending]
    if (stopsSweep) this.#stoppedAll ??= { ending, cause: check }
    if (orchestration.turns > 0 && !stopsWhenRepeated) this.#served.add(tool)
    if (!stopsWhenRepeated || this.#served.has(tool)) return
    // Request ids, sizes and positions differ from one refusal to the next.
    const words = check.replace(/[\w-]*\d[\w-]*/g, '')
    const tools = [...(this.#refusals.get(words) ?? []), tool]
    this.#refusals.set(words, tools)
    const end = (whose: string): End => ({ ending, cause: `${whose} all met the same refusal. ${check}` })
    if (tools.filter((each) => each === tool).length >= ENOUGH)
      this.#stopped.set(tool, end(`The first cases of ${tool}`))
    // One agent's refusal may be about its own requests, and says nothing of the others.
    if (tools.length >= ENOUGH && new Set(tools).size > 1 && this.#served.size === 0) {
      this.#stoppedAll ??= end('Its first cases')
    }
  }

  reason(tool: string): End | undefined {
    return this.#stoppedAll ?? this.#stopped.get(tool)
  }
}
