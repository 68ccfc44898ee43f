import { type ChatMessage, type ChatPart, type ChatRequest, type ChatToolCall, MINTED_ID, textOf } from '../chat.ts'
import { type Fields, fieldsOf, present } from '../json.ts'
import { omitted } from '../shared/content.ts'
import { argumentsOf, inlineImage, type Portable, parametersOf, portable, statesIn } from '../shared/encoding.ts'
import { partsOf } from '../shared/system.ts'

/** The value that Google documents for a call that its model did not make. */
const UNSIGNED = 'skip_thought_signature_validator'
const CARRIED = ['temperature', 'top_p', 'top_k', 'seed', 'stop', 'presence_penalty', 'frequency_penalty']
const MODES: Record<string, string> = { auto: 'AUTO', none: 'NONE', required: 'ANY' }

export function encodeGemini(request: ChatRequest, dropped: Set<string>): Fields {
  const { system, turns, tools, choice, cap, stop, format } = portable(request, CARRIED, dropped)
  const functionDeclarations = tools.map((tool) => ({
    name: tool.name,
    description: tool.description ?? undefined,
    parametersJsonSchema: parametersOf(tool),
  }))
  return present({
    systemInstruction: system && { parts: [{ text: textOf(system.content) }] },
    contents: contentsOf(turns, dropped),
    tools: tools.length > 0 ? [{ functionDeclarations }] : undefined,
    toolConfig: choice && { functionCallingConfig: callingOf(choice) },
    generationConfig: present({
      temperature: request.temperature,
      topP: request.top_p,
      topK: request.top_k,
      seed: request.seed,
      presencePenalty: request.presence_penalty,
      frequencyPenalty: request.frequency_penalty,
      maxOutputTokens: cap,
      stopSequences: stop,
      responseMimeType: format && 'application/json',
      responseJsonSchema: format?.schema,
    }),
  })
}

/** The results of one turn's calls have to share one content. */
function contentsOf(turns: ChatMessage[], dropped: Set<string>): Fields[] {
  const names = new Map(turns.flatMap(({ tool_calls = [] }) => tool_calls).map((call) => [call.id, call.function.name]))
  const contents: { role: string; parts: Fields[] }[] = []
  for (const [index, turn] of turns.entries()) {
    const id = turn.tool_call_id ?? ''
    const result = { id: givenId(id), name: names.get(id) ?? id, response: { output: textOf(turn.content) } }
    const parts = turn.role === 'tool' ? [{ functionResponse: result }] : turnParts(turn, dropped)
    if (turn.role === turns[index - 1]?.role && contents.length > 0) contents.at(-1)?.parts.push(...parts)
    else if (parts.length > 0) contents.push({ role: turn.role === 'assistant' ? 'model' : 'user', parts })
  }
  return contents
}

function turnParts(message: ChatMessage, dropped: Set<string>): Fields[] {
  const said = partsOf(message).flatMap((part) => partOf(part, dropped))
  const signed = said.map((part, index) => (index < said.length - 1 ? part : { ...part, ...signatureIn(message) }))
  return [...signed, ...(message.tool_calls ?? []).map(callPart)]
}

function signatureIn(message: ChatMessage): Fields | undefined {
  return statesIn(message, 'gemini').at(-1)
}

/** Of calls made together, only the first is signed. */
function callPart(call: ChatToolCall, index: number): Fields {
  const { thought_signature } = fieldsOf(fieldsOf(fieldsOf(call).extra_content).google)
  return {
    functionCall: { id: givenId(call.id), name: call.function.name, args: argumentsOf(call) },
    thoughtSignature: thought_signature ?? (index === 0 ? UNSIGNED : undefined),
  }
}

/** A server that gives its calls no id may refuse one. */
function givenId(id: string): string | undefined {
  return MINTED_ID.test(id) ? undefined : id
}

function partOf(part: ChatPart, dropped: Set<string>): Fields[] {
  if (part.type === 'text') return part.text ? [{ text: part.text }] : []
  const inline = part.type === 'image_url' && inlineImage(part.image_url.url)
  if (inline) return [{ inlineData: { mimeType: inline.mediaType, data: inline.data } }]
  return partOf(omitted(part.type, dropped), dropped)
}

function callingOf(choice: NonNullable<Portable['choice']>): Fields {
  return typeof choice === 'object' ? { mode: 'ANY', allowedFunctionNames: [choice.name] } : { mode: MODES[choice] }
}
