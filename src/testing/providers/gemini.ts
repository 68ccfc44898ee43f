import { refuseIf, SEALED, strayIn, THOUGHT } from './refusal.ts'
import { halves } from './responses.ts'

const FIELDS = 'contents systemInstruction tools toolConfig generationConfig safetySettings cachedContent'
const CONFIG = `temperature topP topK seed maxOutputTokens stopSequences presencePenalty frequencyPenalty thinkingConfig
  responseMimeType responseSchema responseJsonSchema`
const SIGNATURES = [SEALED, 'skip_thought_signature_validator']

export const gemini = {
  route: /\/models\/[^/]+:(streamG|g)enerateContent$/,
  error: (message, _, code) => ({ error: { code, message, status: 'INVALID_ARGUMENT' } }),

  check({ body }) {
    const stray = strayIn(body, FIELDS) ?? strayIn(body.generationConfig, CONFIG)
    refuseIf(stray, `Invalid JSON payload received. Unknown name "${stray}": Cannot find field.`)
    const { thinkingLevel, thinkingBudget } = body.generationConfig?.thinkingConfig ?? {}
    refuseIf(
      thinkingLevel && thinkingBudget !== undefined,
      'You can only set one of thinking budget and thinking level.',
    )
    let open = 0
    for (const { role, parts } of [...turnsOf(body.contents), { role: 'user', parts: [{}] }]) {
      refuseIf(!['user', 'model'].includes(role), 'Please use a valid role: user, model.')
      refuseIf(!parts?.length, 'contents.parts must not be empty.')
      const results = parts.filter(({ functionResponse }) => functionResponse)
      refuseIf(results.length !== open, 'The number of function response parts must equal that of function call parts.')
      const calls = parts.filter(({ functionCall }) => functionCall)
      refuseIf(
        calls[0] && !SIGNATURES.includes(calls[0].thoughtSignature),
        'Function call is missing a thought_signature.',
      )
      open = calls.length
    }
  },

  reply({ id, text, calls }, { body }) {
    const parts = [
      ...(body.generationConfig?.thinkingConfig?.includeThoughts ? [{ text: THOUGHT, thought: true }] : []),
      ...(text ? halves(text).map((half) => ({ text: half })) : []),
      ...calls.map(({ name, args }, index) => ({
        functionCall: { name, args },
        ...(!index && { thoughtSignature: SEALED }),
      })),
    ]
    const promptTokenCount = Math.ceil(JSON.stringify(body).length / 4)
    const counts = { promptTokenCount, cachedContentTokenCount: 8, candidatesTokenCount: 20, thoughtsTokenCount: 10 }
    const piece = (given, isLast) => ({
      responseId: id,
      candidates: [{ index: 0, content: { role: 'model', parts: given }, ...(isLast && { finishReason: 'STOP' }) }],
      usageMetadata: isLast ? { ...counts, totalTokenCount: promptTokenCount + 30 } : { promptTokenCount },
    })
    return { document: piece(parts, true), events: parts.map((part, at) => piece([part], at === parts.length - 1)) }
  },
}

/** A streamed reply comes back as one content for each event. */
function turnsOf(contents) {
  const turns = []
  for (const { role, parts = [] } of contents) {
    if (role === 'model' && turns.at(-1)?.role === role) turns.at(-1).parts.push(...parts)
    else turns.push({ role, parts: [...parts] })
  }
  return turns
}
