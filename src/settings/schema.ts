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

/**
 * Each key is a plugin option, in upper snake case after `LAB_` a variable, and in kebab case a flag, whose help is the
 * description. A message says what is expected.
 */
export const settingsSchema = z.object({
  root: text.optional().describe('the folder that holds scenarios/ and tools/'),
  data: text.default('.lab').describe('where results go'),
  cache: text.optional().describe('where the local runtime installs agents'),
  suite: text.optional().describe('the scenarios in scenarios/<suite>/, with results kept apart'),
  tools: list.optional().describe('comma-separated names of tools'),
  scenarios: list.optional().describe('comma-separated names of scenarios'),
  upstream: z
    .url({ protocol: /^https?$/, error: 'an http or https URL, such as http://127.0.0.1:8080/v1' })
    .refine((url) => !/^[^/]*\/\/[^/?#]*@/.test(url), 'a URL without a user or password. Put the key in LAB_API_KEY')
    .optional()
    .describe('the URL of an OpenAI-compatible endpoint'),
  apiKey: z
    .string()
    .regex(/^[!-~]+$/, 'a key without spaces or unusual characters')
    .optional(),
  model: text.optional().describe('the model that the proxy puts on every call'),
  contextWindow: whole.optional().describe("the model's context in tokens, so that agents compact in time"),
  sampling: oneOf('greedy', 'native').default('greedy').describe("greedy, or native for each agent's own"),
  price: rates.optional().describe('dollars per million tokens: input=X,output=Y'),
  priceAs: text.optional().describe('price the model as this one'),
  replay: text.optional().describe('a folder of recordings that stand in for the model'),
  replayLoose: flag.default(false).describe("go on with a replay when a request's text is not as recorded"),
  resume: flag.default(false).describe('run only what is missing or errored'),
  attempts: whole.default(3).describe('tries for each case, stopping at the first pass'),
  trials: whole.default(1).describe('independent repeats of each case'),
  concurrency: whole.default(3).describe('the most cases that run at once'),
  runtime: oneOf('docker', 'podman', 'local').optional().describe('docker, podman or local'),
  buildNetwork: text.optional().describe('the network for image builds, such as host'),
  maxTurns: whole.default(12).describe('model turns for each attempt'),
  attemptTimeout: seconds.default(900).describe('seconds for the agent; 0 for no limit'),
  checkTimeout: seconds.default(900).describe('seconds for a checker; 0 for no limit'),
  maxWait: seconds.default(120).describe('seconds that a call may wait out 429 and 5xx replies'),
  maxTokens: whole.optional().describe('tokens for each attempt'),
  maxCost: dollars.optional().describe('dollars for each attempt'),
  budget: dollars.optional().describe('dollars for the whole sweep'),
  memoryMb: whole.default(4096).describe("a container's memory limit"),
  allow: list.optional().describe('what contract scenarios may grant'),
  review: oneOf('scripted').optional().describe('scripted, to opt in to the review of contract scenarios'),
  transport: oneOf('http', 'mcp').default('http').describe("http or mcp: the way to a contract scenario's service"),
  candidate: argv.optional().describe('a program that speaks JSON lines, as a JSON array'),
})
