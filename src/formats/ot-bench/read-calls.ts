import type { ScriptedPrompt } from '../../proxy/scripted/script.ts'
import type { Field } from './field.ts'

/** The `arguments` of a tool call. */
export function readArguments(field: Field): Record<string, unknown> {
  return Object.fromEntries([...field.entries()].map(([key, value]) => [key, readValue(value)]))
}

function readValue(field: Field): unknown {
  if (field.kind === 'map') return readArguments(field)
  if (field.kind === 'list') return field.items().map(readValue)
  const value = field.scalar()
  if (typeof value !== 'bigint' && typeof value !== 'number') return value
  if (!(typeof value === 'bigint' ? Number.isSafeInteger : Number.isFinite)(Number(value))) {
    field.fail(`${field.raw()} cannot be sent exactly as a number. Put it in quotes.`)
  }
  return Number(value)
}

/** The `scripted` key: one `{ calls, answer }` for each prompt. By default the answer is what the calls returned. */
export function readScripted(field: Field, prompts: readonly string[]): ScriptedPrompt[] {
  const parts = field.kind === 'list' ? field.items() : [field]
  if (parts.length !== prompts.length) {
    field.fail(`it needs one entry for each prompt, but it has ${parts.length} for ${prompts.length}.`)
  }
  return parts.map((part, index) => {
    const { calls, answer } = part.keys('calls', 'answer')
    const steps = calls.oneOrMore().map((call) => {
      const keys = call.keys('tool', 'arguments')
      const tool = keys.tool.text().trim()
      return { title: `Call ${tool}`, tool, arguments: readArguments(keys.arguments) }
    })
    const text = answer.given?.text() ?? (steps.length > 0 ? '{outputs}' : 'Noted.')
    return {
      prompt: prompts[index] ?? '',
      steps,
      answer: (outputs) => text.replaceAll('{outputs}', () => outputs.join('\n')),
    }
  })
}
