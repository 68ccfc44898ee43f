import * as z from 'zod'

const extra = z.record(z.string(), z.unknown()).optional()
const [text, count] = [z.string(), z.int().nonnegative()]
const optional = (shape) => z.strictObject({ ...shape, extra }).partial()

const AGENT_ONLY = ['model_name', 'reasoning_content', 'tool_calls', 'metrics']

const step = optional({
  step_id: count,
  source: z.enum(['system', 'user', 'agent']),
  message: text,
  timestamp: z.iso.datetime(),
  model_name: text,
  reasoning_content: text,
  tool_calls: z.array(z.strictObject({ tool_call_id: text, function_name: text, arguments: extra.unwrap(), extra })),
  metrics: optional({ prompt_tokens: count, completion_tokens: count, cached_tokens: count, cost_usd: z.number() }),
  observation: z.strictObject({ results: z.array(optional({ source_call_id: text, content: text })) }),
  llm_call_count: count,
})
  .required({ step_id: true, source: true, message: true })
  .refine((each) => each.source === 'agent' || !AGENT_ONLY.some((key) => key in each), 'a field of agent steps')
  .refine((each) => each.llm_call_count !== 0 || !(each.metrics || each.reasoning_content), 'no model was called')
  .refine(
    ({ observation, tool_calls = [] }) =>
      (observation?.results ?? []).every(
        (result) => tool_calls.filter((call) => call.tool_call_id === result.source_call_id).length === 1,
      ),
    'a result needs one call in its step',
  )

/** The text-only part of ATIF v1.7, in which every object rejects unknown keys. */
export const atifSchema = z.strictObject({
  schema_version: z.literal('ATIF-v1.7'),
  session_id: text,
  trajectory_id: text,
  agent: optional({
    name: text,
    version: text,
    model_name: text,
    tool_definitions: z.array(z.object({ type: z.literal('function'), function: z.object({ name: text }) })),
  }).required({ name: true, version: true }),
  steps: z
    .array(step)
    .min(1)
    .refine((steps) => steps.every(({ step_id }, at) => step_id === at + 1), 'steps count from 1 with no gap'),
  final_metrics: optional({
    total_prompt_tokens: count,
    total_completion_tokens: count,
    total_cached_tokens: count,
    total_cost_usd: z.number(),
    total_steps: count,
  }).optional(),
  subagent_trajectories: z.array(z.lazy(() => atifSchema)).optional(),
  extra,
})
