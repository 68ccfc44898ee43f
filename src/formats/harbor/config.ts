import * as z from 'zod'
import { parseAllowlist } from '../../sandbox/egress/allowlist.ts'
import { messageOf } from '../../util/errors.ts'

// Harbor ignores the keys that it does not know, and so does this.

const text = z.string().min(1)
/** Harbor takes a number in quotes too. */
const number = z.preprocess((value) => (typeof value === 'string' && value.trim() ? Number(value) : value), z.number())
const amount = number.pipe(z.number().nonnegative())
const seconds = number.pipe(z.number().nonnegative()).transform((value) => Math.min(value, 2_000_000))
const user = z.union([text, z.int().nonnegative()], 'expected a name or a uid').transform(String)
const variables = z.record(z.string(), z.string('expected text. Put it in quotes')).default({})
const inner = text.refine((path) => !path.split('/').includes('..'), 'expected a path without ..')
const MEGABYTES: Record<string, number> = { G: 1024, M: 1, K: 1 / 1024 }
const size = z
  .string()
  .regex(/^\s*\d+(\.\d+)?\s*[GMK]\s*$/i, 'expected a size such as "2G" or "512M"')
  .transform((value) => Math.floor(Number.parseFloat(value) * (MEGABYTES[value.trim().slice(-1).toUpperCase()] ?? 1)))

const network = {
  network_mode: z.enum(['public', 'no-network', 'allowlist']).optional(),
  allowed_hosts: z.array(z.string()).optional(),
}

export type NetworkConfig = z.output<z.ZodObject<typeof network>>

function checkHosts({ network_mode, allowed_hosts = [] }: NetworkConfig, context: z.RefinementCtx): void {
  try {
    if (allowed_hosts.length > 0 && network_mode !== 'allowlist') throw new Error('it needs network_mode = "allowlist"')
    parseAllowlist(allowed_hosts)
  } catch (error) {
    context.addIssue({ code: 'custom', path: ['allowed_hosts'], message: messageOf(error) })
  }
}

const healthcheck = z.object({
  command: text,
  interval_sec: seconds.default(5),
  timeout_sec: seconds.default(30),
  start_period_sec: seconds.default(0),
  start_interval_sec: seconds.default(5),
  retries: amount.default(3),
})

const server = z
  .object({
    name: text,
    transport: z.enum(['sse', 'streamable-http', 'http', 'stdio']).default('sse'),
    url: text.optional(),
    headers: variables,
    command: text.optional(),
    args: z.array(z.string()).default([]),
  })
  .refine(({ transport, command }) => transport !== 'stdio' || command, { path: ['command'], error: 'stdio needs it' })
  .refine(({ transport, url = '' }) => transport === 'stdio' || URL.canParse(url), {
    path: ['url'],
    error: 'expected a URL',
  })

const environment = z
  .object({
    ...network,
    allow_internet: z.boolean().optional(),
    docker_image: z.string().optional(),
    build_timeout_sec: seconds.default(600),
    os: z
      .string()
      .toLowerCase()
      .pipe(z.enum(['linux', 'windows']))
      .default('linux'),
    cpus: amount.optional(),
    memory_mb: amount.optional(),
    memory: size.optional(),
    storage_mb: amount.optional(),
    storage: size.optional(),
    gpus: amount.optional(),
    gpu_types: z.array(z.string()).optional(),
    tpu: z.object({}).optional(),
    workdir: text.optional(),
    env: variables,
    mcp_servers: z.array(server).default([]),
    skills_dir: text.optional(),
    healthcheck: healthcheck.optional(),
  })
  .superRefine(checkHosts)

const agent = z.object({ ...network, timeout_sec: seconds.optional(), user: user.optional() }).superRefine(checkHosts)

const hook = z.object({
  command: text,
  service: text.default('main'),
  timeout_sec: seconds.default(60),
  user: user.optional(),
})

const verifier = z
  .object({
    ...network,
    timeout_sec: seconds.optional(),
    user: user.optional(),
    env: variables,
    environment_mode: z.enum(['shared', 'separate']).optional(),
    environment: environment.optional(),
    collect: z.array(hook).default([]),
  })
  .superRefine(checkHosts)
  .refine((each) => each.environment_mode !== 'shared' || !each.environment, {
    path: ['environment_mode'],
    error: 'a verifier with an environment of its own is "separate"',
  })

const artifact = z.preprocess(
  (value) => (typeof value === 'string' ? { source: value } : value),
  z.object({
    source: inner,
    destination: z.union([z.literal(''), inner.regex(/^[^/]/, 'expected a relative path')]).optional(),
    exclude: z.array(z.string()).default([]),
    service: text.default('main'),
  }),
)

const step = z.object({
  name: z.string().regex(/^(?!\.\.?$)[^/\\\0]+$/, 'expected the name of a folder in steps/'),
  agent: agent.prefault({}),
  verifier: verifier.prefault({}),
  min_reward: z.union([number, z.record(z.string(), number)], 'expected a number, or a table of them').optional(),
  healthcheck: healthcheck.optional(),
  artifacts: z.array(artifact).default([]),
})

/** `task.toml` */
export const configSchema = z.object({
  task: z.object({ description: z.string().optional(), keywords: z.array(z.string()).optional() }).optional(),
  metadata: z.record(z.string(), z.unknown()).default({}),
  agent: agent.prefault({}),
  verifier: verifier.prefault({}),
  solution: z.object({ env: variables }).prefault({}),
  environment: environment.prefault({}),
  artifacts: z.array(artifact).default([]),
  steps: z
    .array(step)
    .refine((all) => new Set(all.map(({ name }) => name.toLowerCase())).size === all.length, 'two have the same name')
    .default([]),
  multi_step_reward_strategy: z.enum(['mean', 'final']).default('mean'),
})

export type Config = z.output<typeof configSchema>
export type EnvironmentConfig = z.output<typeof environment>
export type StepConfig = z.output<typeof step>
export type Healthcheck = z.output<typeof healthcheck>
export type Artifact = z.output<typeof artifact>
export type CollectHook = z.output<typeof hook>
export type McpServer = z.output<typeof server>
