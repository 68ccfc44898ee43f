import { spawnSync } from 'node:child_process'
import { mkdirSync, mkdtempSync, rmSync, writeFileSync } from 'node:fs'
import { join } from 'node:path'
import { packageRoot } from '../../util/package-root.ts'

const TYPES = `
import type Anthropic from '@anthropic-ai/sdk'
import type * as Google from '@google/genai'
import type OpenAI from 'openai'
/** On the wire, the SDK's enums are strings. */
type Wire<T> = T extends string ? \`\${T}\` : T extends object ? { [K in keyof T]: Wire<T[K]> } : T
/** The SDK no longer lists it, since the newest models refuse it. Earlier ones and other servers take it. */
type Temperature = { temperature?: number }
type chat = OpenAI.ChatCompletionCreateParams
type responses = OpenAI.Responses.ResponseCreateParams
type messages = Anthropic.MessageCreateParams & Temperature
type gemini = Wire<{
  contents: Google.Content[]
  systemInstruction?: Google.Content
  tools?: Google.Tool[]
  toolConfig?: Google.ToolConfig
  generationConfig?: Google.GenerationConfig
}>
`

/** What the compiler says of these `[protocol, body]` pairs as literals of the official SDKs' request types. */
export function typeErrorsIn(sent) {
  const cache = join(packageRoot, 'node_modules/.cache')
  mkdirSync(cache, { recursive: true })
  const dir = mkdtempSync(join(cache, 'sent-'))
  const literals = sent.map(
    ([protocol, body], at) => `export const body${at}: ${protocol} = ${JSON.stringify(body, null, 1)}`,
  )
  writeFileSync(join(dir, 'sent.mts'), TYPES + literals.join('\n'))
  const compilerOptions = { strict: true, noEmit: true, skipLibCheck: true, module: 'nodenext', types: [] }
  writeFileSync(join(dir, 'tsconfig.json'), JSON.stringify({ compilerOptions, files: ['sent.mts'] }))
  const { stdout, stderr } = spawnSync(join(packageRoot, 'node_modules/.bin/tsc'), ['-p', dir], { encoding: 'utf8' })
  rmSync(dir, { recursive: true })
  return stdout + stderr
}
