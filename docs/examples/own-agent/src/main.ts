import { spawnSync } from 'node:child_process'
import { readFileSync } from 'node:fs'
import OpenAI from 'openai'
import { PROMPT } from './prompt.js'

function shell({ command }: { command: string }): string {
  const { stdout, stderr } = spawnSync('bash', ['-c', command], { encoding: 'utf8' })
  return stdout + stderr
}

const parameters = { type: 'object', properties: { command: { type: 'string' } }, required: ['command'] }
const run = new OpenAI().chat.completions.runTools(
  {
    model: process.argv[2] ?? '',
    messages: [
      { role: 'system', content: PROMPT },
      { role: 'user', content: readFileSync(0, 'utf8') },
    ],
    tools: [
      { type: 'function', function: { function: shell, description: 'Run a command.', parameters, parse: JSON.parse } },
    ],
  },
  { maxChatCompletions: 100 },
)
console.log(await run.finalContent())
