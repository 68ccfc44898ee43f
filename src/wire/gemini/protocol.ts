import { type Fields, fieldsOf, listOf, overlay, without } from '../json.ts'
import type { Effort, Protocol } from '../protocol.ts'
import { dropFields } from '../shared/fields.ts'
import { camelKeys } from './camel-object.ts'
import { geminiDecoder } from './decode.ts'
import { encodeGemini } from './encode.ts'

export const geminiProtocol: Protocol = {
  name: 'gemini',
  samplers: {
    group: 'generationConfig',
    greedy: { temperature: 0, topP: 1, seed: 7 },
    others: ['topK', 'presencePenalty', 'frequencyPenalty'],
  },
  encode: encodeGemini,
  confine(given, dropped) {
    const body = fieldsOf(camelKeys(given))
    const tools = listOf(body.tools).flatMap((tool) => {
      const { functionDeclarations, ...hosted } = fieldsOf(camelKeys(tool))
      dropFields(hosted, dropped, 'tool of type ')
      return functionDeclarations ? [{ functionDeclarations }] : []
    })
    const { candidateCount, ...generationConfig } = fieldsOf(camelKeys(body.generationConfig))
    dropFields({ candidateCount }, dropped, 'generationConfig.')
    return { ...(tools.length > 0 ? { ...body, tools } : without(body, 'tools', 'toolConfig')), generationConfig }
  },
  withEffort: (body, effort) => overlay(body, { generationConfig: { thinkingConfig: thinkingOf(effort) } }),
  // Gemini caches without being asked.
  withCaching: (body) => body,
  decoder: geminiDecoder,
}

function thinkingOf(effort: Effort): Fields {
  if (effort === 'none') return { thinkingLevel: null, thinkingBudget: 0, includeThoughts: null }
  return { thinkingLevel: effort === 'xhigh' || effort === 'max' ? 'HIGH' : effort.toUpperCase(), thinkingBudget: null }
}
