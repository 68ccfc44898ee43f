import { readFileSync, statSync } from 'node:fs'
import { homedir } from 'node:os'
import { join, resolve } from 'node:path'
import { parse as parseDotEnv } from 'dotenv'
import { closest, distance } from 'fastest-levenshtein'
import type { z } from 'zod'
import { LabError } from '../util/errors.ts'
import { suggest } from '../util/suggest.ts'
import { decodeText } from '../util/text.ts'
import type { LabOptions } from './options.ts'
import { settingsSchema } from './schema.ts'

const ZEN = { url: 'https://opencode.ai/zen/v1', model: 'deepseek-v4-flash-free' }

type Parsed = z.output<typeof settingsSchema>
type Variables = Readonly<Record<string, string | undefined>>

export type ModelSetting =
  { kind: 'upstream'; url: string; apiKey?: string } | { kind: 'scripted' } | { kind: 'recorded'; dir: string }

/** Plain data, with absolute paths. */
export interface Settings extends Omit<Parsed, 'root' | 'cache' | 'model' | 'upstream' | 'apiKey' | 'replay'> {
  root: string
  cache: string
  model: string
  source: ModelSetting
  /** Every key that was set, used or not, to be scrubbed from whatever is stored. */
  secrets: string[]
}

export interface SettingsInput {
  /** Where `.env` is read, and relative paths start. */
  cwd: string
  options?: LabOptions
  env?: Variables
  flags?: Readonly<Partial<Record<keyof LabOptions, unknown>>>
}

export function variableOf(key: string): string {
  return `LAB_${key.replace(/[A-Z]/g, '_$&').toUpperCase()}`
}

export function flagOf(key: string): string {
  return `--${key.replace(/[A-Z]/g, '-$&').toLowerCase()}`
}

/** A flag beats a variable, which beats `.env`, which beats an option. An empty variable counts as unset, and hides `.env`'s. */
export function loadSettings({ cwd, options = {}, env = process.env, flags = {} }: SettingsInput): Settings {
  const file = readDotEnv(cwd)
  const variable = (name: string): string | undefined => (env[name] ?? file[name])?.trim() || undefined
  // Inside a sandbox, LAB_TOOL and LAB_SCENARIO are the adapter's.
  if (!env.LAB_WORK) refuseTypos(Object.keys({ ...file, ...env }).filter(variable))
  const { upstream, apiKey, replay, ...parsed } = parse(options, variable, flags)
  const zenKey = variable('OPENCODE_API_KEY')
  const source: ModelSetting = replay
    ? { kind: 'recorded', dir: resolve(cwd, replay) }
    : liveSource(upstream, apiKey, zenKey)
  return {
    ...parsed,
    root: resolve(cwd, parsed.root ?? '.'),
    data: resolve(cwd, parsed.data),
    cache: resolve(cwd, parsed.cache ?? join(env.XDG_CACHE_HOME || join(homedir(), '.cache'), 'agent-lab')),
    model: parsed.model ?? defaultModel(source),
    source,
    secrets: [apiKey, zenKey, ...keysInQuery(upstream)].filter((key) => key !== undefined),
  }
}

/** An ignored LAB_BUDGT or LAB_TOOL would cost money. A name that is like none of ours may be another program's. */
function refuseTypos(names: string[]): void {
  const known = Object.keys(settingsSchema.shape).map(variableOf)
  for (const name of names.filter((each) => /^LAB_/i.test(each) && !known.includes(each))) {
    const meant = closest(name.toUpperCase(), known)
    if (distance(name.toUpperCase(), meant) > 2) continue
    throw new LabError('BAD_SETTING', `${name} is not a setting. Rename it to ${meant}, or unset it.`)
  }
}

/** Some gateways take the key in the URL, and repeat the URL in their errors. */
function keysInQuery(upstream: string | undefined): string[] {
  const query = upstream ? [...new URL(upstream).searchParams] : []
  return query.filter(([name]) => /key|token|secret|password/i.test(name)).map(([, value]) => value)
}

function readDotEnv(cwd: string): Variables {
  const path = join(cwd, '.env')
  // A Python environment is often a folder of this name.
  if (statSync(path, { throwIfNoEntry: false })?.isDirectory() ?? true) return {}
  const text = decodeText(readFileSync(path))
  // Node's own parseEnv loses the variable after an indented comment or a line of spaces.
  const variables = parseDotEnv(text)
  if (Object.keys(variables).length > 0 || !/^[ \t]*[^#\s].*=/m.test(text)) return variables
  throw new LabError(
    'BAD_SETTING',
    `No variable can be read from ${path}. Write NAME=value lines, and save it as UTF-8.`,
  )
}

function parse(
  options: LabOptions,
  variable: (name: string) => string | undefined,
  flags: NonNullable<SettingsInput['flags']>,
): Parsed {
  const keys = Object.keys(settingsSchema.shape) as (keyof Parsed)[]
  const unknown = Object.keys(options).find((key) => !Object.hasOwn(settingsSchema.shape, key))
  if (unknown) throw new LabError('BAD_SETTING', `There is no option "${unknown}". ${suggest(unknown, keys)}`)

  const given = keys.flatMap((key) => {
    const layers = [
      { key, name: flagOf(key), value: flags[key] },
      { key, name: variableOf(key), value: variable(variableOf(key)) },
      { key, name: `The option "${key}"`, value: options[key] },
    ]
    return layers.find(({ value }) => value !== undefined) ?? []
  })
  const result = settingsSchema.safeParse(Object.fromEntries(given.map(({ key, value }) => [key, value])))
  if (result.success) return result.data
  const lines = given.flatMap(({ key, name, value }) => {
    const issue = result.error.issues.find(({ path }) => path[0] === key)
    if (!issue) return []
    const mayHoldKey = key === 'apiKey' || key === 'upstream'
    return `${name} must be ${issue.message}${mayHoldKey ? '' : `, but it is ${JSON.stringify(value)}`}.`
  })
  throw new LabError('BAD_SETTING', lines.join('\n'))
}

function liveSource(
  upstream: string | undefined,
  apiKey: string | undefined,
  zenKey: string | undefined,
): ModelSetting {
  const badZenKey = apiKey ? undefined : settingsSchema.shape.apiKey.safeParse(zenKey).error?.issues[0]
  if (badZenKey) throw new LabError('BAD_SETTING', `OPENCODE_API_KEY must be ${badZenKey.message}.`)
  if (upstream) return { kind: 'upstream', url: upstream, apiKey: apiKey ?? zenKey }
  if (apiKey) {
    throw new LabError(
      'BAD_SETTING',
      'LAB_API_KEY is set but LAB_UPSTREAM is not. Set it to the endpoint that the key is for, or use OPENCODE_API_KEY for OpenCode Zen.',
    )
  }
  return zenKey ? { kind: 'upstream', url: ZEN.url, apiKey: zenKey } : { kind: 'scripted' }
}

function defaultModel(source: ModelSetting): string {
  return source.kind === 'upstream' ? ZEN.model : source.kind
}
