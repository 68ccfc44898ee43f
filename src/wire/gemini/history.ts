import * as z from 'zod'
import type { ChatMessage, ChatPart, ChatToolCall } from '../chat.ts'
import { type Fields, fieldsOf } from '../json.ts'
import { assistantMessage } from '../shared/assistant.ts'
import { contentOf, dataUrl, imagePart, omitted, textPart } from '../shared/content.ts'
import { toolCall } from '../shared/custom-tool.ts'
import { camelObject } from './camel-object.ts'

const media = {
  text: z.string().nullish(),
  inlineData: camelObject({ mimeType: z.string().default(''), data: z.string().default('') }).nullish(),
  fileData: camelObject({ mimeType: z.string().default(''), fileUri: z.string().default('') }).nullish(),
}
const mediaPart = camelObject(media)
const named = { id: z.string().nullish(), name: z.string() }
const part = camelObject({
  ...media,
  functionCall: z.looseObject(named).nullish(),
  functionResponse: z.looseObject({ ...named, parts: z.array(mediaPart).nullish() }).nullish(),
})
export const content = z.object({ role: z.string().nullish(), parts: z.array(part).default([]) })
type Part = z.output<typeof part>

export function chatHistory(contents: z.output<typeof content>[], dropped: Set<string>): ChatMessage[] {
  const messages: ChatMessage[] = []
  let unanswered: ChatToolCall[] = []
  for (const [turn, { role, parts }] of mergeModelTurns(contents).entries()) {
    if (parts.some((given) => given.thoughtSignature)) dropped.add('thoughtSignature')
    if (role === 'model') {
      const message = fromModel(parts, turn)
      unanswered = [...(message.tool_calls ?? [])]
      messages.push(message)
      continue
    }
    for (const { functionResponse: result } of parts) {
      if (!result) continue
      const byId = unanswered.find(({ id }) => id === result.id)
      const call = byId ?? unanswered.find((made) => made.function.name === result.name)
      unanswered = unanswered.filter((made) => made !== call)
      const output = [textPart(resultText(result.response)), ...partsOf(result.parts ?? [], dropped)]
      messages.push({ role: 'tool', tool_call_id: call?.id ?? result.id ?? result.name, content: contentOf(output) })
    }
    const rest = parts.filter((given) => !given.functionResponse)
    if (rest.length) messages.push({ role: 'user', content: contentOf(partsOf(rest, dropped)) })
  }
  return messages
}

/** The SDK's chat keeps each streamed piece of a reply as a turn of its own. */
function mergeModelTurns(contents: z.output<typeof content>[]): z.output<typeof content>[] {
  const merged: z.output<typeof content>[] = []
  for (const { role, parts } of contents) {
    const last = merged.at(-1)
    if (role === 'model' && last?.role === 'model') for (const given of parts) last.parts.push(given)
    else merged.push({ role, parts: [...parts] })
  }
  return merged
}

function fromModel(parts: Part[], turn: number): ChatMessage {
  const joined = (thought: boolean): string =>
    parts.map((given) => (Boolean(given.thought) === thought ? (given.text ?? '') : '')).join('')
  const calls = parts
    .flatMap(({ functionCall }) => functionCall ?? [])
    .map(({ id, name, args }, index) => toolCall(id || `call_${turn}_${index}`, name, JSON.stringify(args ?? {})))
  return assistantMessage(joined(false), joined(true), calls)
}

/** A result that is only `{ output: text }` is given as its text, as the other dialects give it. */
function resultText(response: unknown): string {
  const { output, ...rest }: Fields = fieldsOf(response)
  return typeof output === 'string' && !Object.keys(rest).length ? output : JSON.stringify(response ?? {})
}

export function partsOf(parts: z.output<typeof mediaPart>[], dropped: Set<string>): ChatPart[] {
  return parts.map(({ text, inlineData, fileData, ...rest }) => {
    if (typeof text === 'string') return textPart(text)
    if (inlineData?.mimeType.startsWith('image/')) return imagePart(dataUrl(inlineData.mimeType, inlineData.data))
    if (fileData?.mimeType.startsWith('image/')) return imagePart(fileData.fileUri)
    return omitted((inlineData ?? fileData)?.mimeType ?? Object.keys(rest).join(), dropped)
  })
}
