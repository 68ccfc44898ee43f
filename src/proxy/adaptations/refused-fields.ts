import { type Fields, fieldsOf, isFields, without } from '../../wire/json.ts'
import type { Adaptation } from './adaptation.ts'

/** `temperature` is last: where a provider takes only one of two, it is the one that makes sampling greedy. */
const SAMPLING = [
  ...['seed', 'random_seed', 'top_p', 'topP', 'top_k', 'topK'],
  ...['frequency_penalty', 'frequencyPenalty', 'presence_penalty', 'presencePenalty', 'temperature'],
]
/** Without these it would be another call. */
const ESSENTIAL = new Set([
  ...['model', 'messages', 'input', 'contents', 'system', 'instructions', 'systemInstruction', 'stream'],
  ...['tools', 'functions', 'tool_choice', 'toolConfig', 'response_format', 'text', 'generationConfig'],
  ...['responseMimeType', 'responseSchema', 'responseJsonSchema'],
])
/** What a message, a block or a tool can do without. */
const INNER = [
  ...['cache_control', 'reasoning_content', 'reasoning_details', 'reasoning', 'extra_content', 'refusal'],
  ...['annotations', 'strict', 'eager_input_streaming', 'phase'],
]
/** These hold the agent's own data, where any name may occur. */
const HOLDERS = ['messages', 'input', 'system', 'tools', 'content', 'tool_calls', 'function']
const UNKNOWN =
  /unknown|unrecogni[sz]ed|unexpected|unsupported|not (be )?(supported|permitted|allowed)|does not support|extra.(forbidden|inputs|fields)|additional propert/i

/**
 * Each removes one field that the complaint names. A sampling field goes whatever the complaint; any other only when it
 * is called unknown. `kept` are the user's own settings.
 */
export function refusedFields(complaint: string, sent: Fields, kept: readonly string[]): Adaptation[] {
  const given = [...Object.keys(sent), ...Object.keys(fieldsOf(sent.generationConfig))]
  const others = UNKNOWN.test(complaint) ? [...given.filter((field) => !ESSENTIAL.has(field)), ...INNER] : []
  const sampling = SAMPLING.filter((field) => new RegExp(`\\b${spellings(field)}\\b`, 'i').test(complaint))
  return [...new Set([...sampling, ...others.filter((field) => isQuoted(field, complaint))])]
    .filter((field) => !kept.includes(field))
    .map((field) => ({
      change: `${field}: ${SAMPLING.includes(field) ? 'refused by' : 'unknown to'} the upstream`,
      wire: (body) => withoutField(body, field),
    }))
}

/** Google names in snake case what it takes in camel case. */
function spellings(field: string): string {
  return field.replace(/\W/g, '.').replace(/_|(?=[A-Z])/g, '[_ -]?')
}

/** As a field and not as a word of the sentence: in quotes, in a path, in a list or before a colon. */
function isQuoted(field: string, complaint: string): boolean {
  const name = spellings(field)
  const isWord = /^[a-z]+$/.test(field)
  return new RegExp(isWord ? `(['"\`.]|[:,] )${name}\\b(?! [a-z])|\\b${name}:` : `\\b${name}\\b`, 'i').test(complaint)
}

function withoutField(body: Fields, field: string): Fields | undefined {
  let found = false
  const strip = (holder: Fields, inside: readonly string[]): Fields => {
    found ||= holder[field] !== undefined
    const rest = without(holder, field)
    const visit = (value: unknown): unknown => (isFields(value) ? strip(value, inside) : value)
    // A tool call's `input` is the model's, unlike a request's.
    for (const key of inside.filter((name) => name in rest && (name !== 'input' || holder === body))) {
      const value = rest[key]
      rest[key] = Array.isArray(value) ? value.map(visit) : visit(value)
    }
    return rest
  }
  const stripped = strip(body, INNER.includes(field) ? HOLDERS : ['generationConfig'])
  return found ? stripped : undefined
}
