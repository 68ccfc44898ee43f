import * as z from 'zod'

export const RECORDING_VERSION = 1

const count = z.int().nonnegative()

/** A request, reduced to what a replay compares. Hashes are taken with volatile text folded. */
const questionSchema = z.object({
  kind: z.enum(['turn', 'side']),
  /** Of the messages that open the conversation, which tell a subagent from its parent. */
  thread: z.string(),
  /** How many of the model's replies it holds. */
  depth: count,
  /** The id of the last tool call in it. */
  after: z.string().optional(),
  /** Of the user and tool messages before the last reply, and of those after it. */
  history: z.string(),
  news: z.string(),
  system: z.string(),
})

/** Where a request held a value that differs between runs: in the `nth` line with this hash, the value at `index`. */
const placeSchema = z.object({ line: z.string(), nth: count, index: count })

const callSchema = questionSchema.extend({
  /** The start of the messages after the last reply. The agent's own lines are there only as `#hash`. */
  shown: z.string(),
  /** A hash for each tool, on the first call of a thread. */
  tools: z.record(z.string(), z.string()).optional(),
  /** Ids and paths that this request told the model, and that it went on to use. */
  values: z.array(placeSchema.extend({ value: z.string().min(1) })).optional(),
  reply: z
    .object({
      text: z.string().optional(),
      reasoning: z.string().optional(),
      calls: z.array(z.object({ id: z.string(), name: z.string(), arguments: z.string() })).optional(),
      finish: z.string().min(1),
    })
    .or(z.object({ status: z.int().min(400).max(599), error: z.string() })),
  usage: z
    .object({
      prompt: count,
      completion: count,
      cached: count.optional(),
      cache_write: count.optional(),
      reasoning: count.optional(),
      estimated: z.boolean().optional(),
    })
    .optional(),
})

/** One attempt's model calls, with what a replay needs to give the agent the same conditions. */
export const recordingSchema = z.object({
  schema_version: z.literal(RECORDING_VERSION),
  tool: z.string(),
  version: z.string().optional(),
  scenario: z.string(),
  model: z.string().min(1),
  /** Where the model had a name of its own. */
  model_name: z.string().optional(),
  sampling: z.enum(['greedy', 'native']),
  runtime: z.string(),
  max_turns: z.int().positive(),
  status: z.enum(['passed', 'failed']),
  ending: z.string(),
  calls: z.array(callSchema),
  /** What a model judge replied, by the name of its folder in the trace. */
  judge: z.record(z.string().regex(/^\w[\w-]*$/), z.string()).optional(),
})

export type Question = z.output<typeof questionSchema>
export type Place = z.output<typeof placeSchema>
export type RecordedCall = z.output<typeof callSchema>
export type Recording = z.output<typeof recordingSchema>
