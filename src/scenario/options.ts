import * as z from 'zod'
import { environmentSchema, networkSchema } from './environment-schema.ts'

const callable = z.custom<unknown>((value) => typeof value === 'function', 'expected a function')
const handler = z.custom<unknown>((value) => value instanceof Object && 'run' in value)
const whole = z.int().positive()

/** Checks what `ScenarioOptions` declares, since Vitest runs a `scenario.ts` without checking its types. */
export const definitionSchema = z
  .strictObject({
    description: z.string(),
    prompt: z.string(),
    tags: z.array(z.string().min(1)),
    needs: z.array(z.string().min(1)),
    repo: z.strictObject({
      url: z.string().min(1),
      commit: z
        .string()
        .regex(
          /^[0-9a-f]{7,64}$/i,
          'expected a commit id, since a branch or a tag can move. "git rev-parse NAME" gives it',
        ),
    }),
    files: callable,
    web: z.union([callable, z.array(handler)], 'expected msw handlers, or a function that gives them'),
    environment: environmentSchema,
    network: networkSchema,
    limits: z
      .strictObject({
        maxTurns: whole,
        timeoutSeconds: z.number().min(0).max(2_000_000),
        maxTokens: whole,
        maxCostUsd: z.number().positive(),
      })
      .partial(),
    approvals: z.int().nonnegative(),
    scripted: z.strictObject({ plan: z.boolean(), steps: z.literal(false), answer: z.string() }).partial(),
  })
  .partial()
  .extend({ check: callable })

/** What the `files` option returns. */
export const filesSchema = z.object({
  files: z.record(
    z.string().regex(/^(?!\/|(.*\/)?\.\.(\/|$))./),
    z.union([z.string(), z.instanceof(Uint8Array)], 'expected text or bytes'),
    { error: ({ code }) => (code === 'invalid_key' ? 'expected a path inside the work tree' : undefined) },
  ),
})
