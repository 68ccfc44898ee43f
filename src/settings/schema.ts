import { z } from 'zod'

const fromText = <T extends z.ZodType>(parse: (text: string) => unknown, schema: T) =>
  z.preprocess((value) => (typeof value === 'string' ? parse(value) : value), schema)

const decimal = (text: string): unknown => (/^-?(\d+\.?\d*|\.\d+)(e-?\d+)?$/i.test(text) ? Number(text) : text)
const lower = (text: string): string => text.toLowerCase()
const split = (text: string): string[] => text.split(',').flatMap((item) => item.trim() || [])
const SWITCHES: Record<string, boolean> = {
  1: true,
  true: true,
  yes: true,
  on: true,
  0: false,
  false: false,
  no: false,
  off: false,
}

const WHOLE = 'a whole number of 1 or more'
const whole = fromText(decimal, z.int(WHOLE).min(1, WHOLE))
const SECONDS = 'a number of seconds, from 0 to 2000000'
const seconds = fromText(decimal, z.number(SECONDS).min(0, SECONDS).max(2_000_000, SECONDS))
const DOLLARS = 'a number of dollars above 0, such as 2.5'
const dollars = fromText(decimal, z.number(DOLLARS).positive(DOLLARS))
const text = z.string('text').min(1, 'text')
const list = fromText(split, z.array(text, 'a comma-separated list').min(1, 'a comma-separated list'))
const flag = fromText((value) => SWITCHES[lower(value)] ?? value, z.boolean('true or false'))
const oneOf = <const T extends readonly string[]>(...values: T) =>
  fromText(lower, z.enum(values, `one of ${values.join(', ')}`))

const RATES = 'dollars per million tokens, such as input=0.28,output=0.42,cache_read=0.028'
const rate = z.number(RATES).nonnegative(RATES)
const rates = fromText(
  (value) =>
    Object.fromEntries(
      split(value).map((pair) => [lower(pair.split('=')[0]?.trim() ?? ''), decimal(pair.split('=')[1]?.trim() ?? '')]),
    ),
  z.strictObject({ input: rate, output: rate, cache_read: rate.optional(), cache_write: rate.optional() }, RATES),
)

const ARGV = 'a JSON array of a program and its arguments, such as ["node","agent.js"]'
const json = (value: string): unknown => {
  try {
    return JSON.parse(value)
  } catch {
    return value
  }
}
const argv = fromText(
  json,
  z.array(z.string(ARGV), ARGV).refine(([program]) => program, ARGV),
)

/** Each key is a plugin option, and in upper snake case after `LAB_` a variable. A message says what is expected. */
export const settingsSchema = z.object({
  root: text.optional(),
  data: text.default('.lab'),
  cache: text.optional(),
  suite: text.optional(),
  tools: list.optional(),
  scenarios: list.optional(),
  upstream: z.url({ protocol: /^https?$/, error: 'an http or https URL, such as http://127.0.0.1:8080/v1' }).optional(),
  apiKey: z
    .string()
    .regex(/^[!-~]+$/, 'a key without spaces or unusual characters')
    .optional(),
  model: text.optional(),
  sampling: oneOf('greedy', 'native').default('greedy'),
  price: rates.optional(),
  priceAs: text.optional(),
  replay: text.optional(),
  resume: flag.default(false),
  attempts: whole.default(3),
  trials: whole.default(1),
  concurrency: whole.default(3),
  runtime: oneOf('docker', 'podman', 'local').optional(),
  buildNetwork: text.optional(),
  maxTurns: whole.default(12),
  attemptTimeout: seconds.default(900),
  checkTimeout: seconds.default(900),
  maxWait: seconds.default(120),
  maxTokens: whole.optional(),
  maxCost: dollars.optional(),
  budget: dollars.optional(),
  memoryMb: whole.default(4096),
  allow: list.optional(),
  review: oneOf('scripted').optional(),
  transport: oneOf('http', 'mcp').default('http'),
  candidate: argv.optional(),
})
