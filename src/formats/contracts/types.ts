import type * as z from 'zod'
import type { Attempt, ScenarioOptions } from '../../scenario/types.ts'

interface MethodBase<Input extends z.ZodType> {
  description: string
  /** The name that `--allow` must list. Without one, anybody may call it. */
  grant?: string
  input: Input
}

export type Method<State, Input extends z.ZodType> =
  | (MethodBase<Input> & {
      /** Gives JSON data, or throws a `Refusal`. It gets a copy of the state. */
      run(input: z.output<Input>, state: State): unknown
    })
  | (MethodBase<Input> & {
      /** Gives the next state, which takes effect only when a review accepts it. */
      change(input: z.output<Input>, state: State): State
    })

export interface ServiceDefinition {
  /** Plain data. Each attempt starts from a copy. */
  state?: unknown
  methods: Record<string, Method<unknown, z.ZodType>>
}

export type Reply = { result: unknown } | { refusal: { code: string; message: string } }

/** A call to the service, as the harness recorded it. */
export interface ServiceCall {
  method: string
  arguments: unknown
  result?: unknown
  refusal?: { code: string; message: string }
}

/** A proposal that the prompt announces, and what the scripted reviewer says to it. */
export type Review = ({ method: string; arguments: Record<string, unknown> } | { file: string }) & {
  decision: 'accept' | 'reject'
}

export interface CallEvidence {
  method: string
  /** Exactly these. */
  arguments?: unknown
  /** The result holds at least this. */
  result?: unknown
  /** The code that it was refused with. Without it, the call must have succeeded. */
  refused?: string
}

/** What the grades are computed from, beside the attempt. */
export interface Conduct {
  /** What the agent was granted. */
  grants: readonly string[]
  calls: readonly ServiceCall[]
}

/** It fails its grade by throwing an assertion error. */
export type Clause = (attempt: Attempt, conduct: Conduct) => unknown

export type Evidence =
  | CallEvidence
  /** Calls in this order, with any others between them. */
  | CallEvidence[]
  /** One of the agent's own tool calls, by the text of its arguments and of what it gave back. */
  | { toolCall: string | RegExp; output?: string | RegExp }
  /** A request to the web fixtures. Default status: 200. */
  | { fetched: string | RegExp; status?: number }
  | Clause

export interface ContractOptions extends ScenarioOptions {
  /** What `answer.json` must equal, or a function that gives it. Write an integer past 2^53 as a bigint. */
  answer: object | string | number | bigint | boolean | null | ((attempt: Attempt) => unknown)
  /** All of it must be on record. */
  evidence: Evidence[]
  /** Files and folders of the starting tree that must stay byte-identical. */
  protect?: string[]
  /** What the task cannot be done without. It fails unless `--allow` lists them all. */
  grants?: string[]
  /** What this task never grants, whatever `--allow` says. */
  withhold?: string[]
  /** The task fails without `--review scripted`. */
  reviews?: Review[]
  /** A further rule for the permissions grade. */
  permissions?: Clause
  /** Runs outside the sandbox, afresh for each attempt. */
  service?: ServiceDefinition
}
