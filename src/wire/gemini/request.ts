import * as z from 'zod'
import { type ChatMessage, type ChatRequest, type ChatTool, textOf } from '../chat.ts'
import { type Fields, fieldsOf, present } from '../json.ts'
import { anyObject, dropFields, jsonSchemaFormat, namedChoice } from '../shared/fields.ts'
import { parseRequest } from '../shared/request-error.ts'
import { camelObject } from './camel-object.ts'
import { chatHistory, content, partsOf } from './history.ts'
import { toJsonSchema } from './schema.ts'

const declaration = camelObject({
  name: z.string(),
  description: z.string().nullish(),
  parameters: anyObject.nullish(),
  parametersJsonSchema: anyObject.nullish(),
})
const calling = camelObject({ mode: z.string().default('AUTO'), allowedFunctionNames: z.array(z.string()).default([]) })

const schema = camelObject({
  contents: z.array(content).min(1),
  systemInstruction: content.nullish(),
  tools: z.array(camelObject({ functionDeclarations: z.array(declaration).nullish() })).nullish(),
  toolConfig: camelObject({ functionCallingConfig: calling.nullish() }).nullish(),
  generationConfig: camelObject({}).nullish(),
})

export function readGeminiRequest(body: unknown, dropped: Set<string>): Pick<ChatRequest, 'messages' | 'tools'> {
  // Token counting wraps the request.
  const given = fieldsOf(body).generateContentRequest ?? body
  const { contents, systemInstruction, tools, toolConfig, generationConfig, ...rest } = parseRequest(schema, given)
  dropFields(rest, dropped)
  const instruction = textOf(partsOf(systemInstruction?.parts ?? [], dropped))
  const system: ChatMessage[] = instruction ? [{ role: 'system', content: instruction }] : []
  const offered = (tools ?? []).flatMap(({ functionDeclarations, ...hosted }) => {
    dropFields(hosted, dropped, 'tool of type ')
    return (functionDeclarations ?? []).map(chatTool)
  })
  const { mode = 'AUTO', allowedFunctionNames: allowed = [] } = toolConfig?.functionCallingConfig ?? {}
  return {
    messages: [...system, ...chatHistory(contents, dropped)],
    tools: allowed.length ? offered.filter((tool) => allowed.includes(tool.function.name)) : offered,
    ...present({
      tool_choice: toolChoice(mode.toUpperCase(), allowed),
      ...settingsOf(generationConfig ?? {}, dropped),
    }),
  }
}

function chatTool({ name, description, parameters, parametersJsonSchema }: z.output<typeof declaration>): ChatTool {
  const schema = parametersJsonSchema ?? toJsonSchema(parameters ?? { type: 'object', properties: {} })
  return { type: 'function', function: { name, description: description ?? undefined, parameters: schema } }
}

function toolChoice(mode: string, [first, ...others]: string[]): unknown {
  if (mode === 'ANY') return first && !others.length ? namedChoice(first) : 'required'
  return mode === 'NONE' ? 'none' : undefined
}

function settingsOf(config: Fields, dropped: Set<string>): Fields {
  const { temperature, topP, seed, maxOutputTokens, stopSequences, presencePenalty, frequencyPenalty, ...other } =
    config
  const { responseMimeType, responseSchema, responseJsonSchema, ...rest } = other
  dropFields(rest, dropped, 'generationConfig.')
  const shape = responseJsonSchema ?? responseSchema
  const plain = responseMimeType === 'application/json' ? { type: 'json_object' } : undefined
  return {
    temperature,
    top_p: topP,
    seed,
    max_tokens: maxOutputTokens,
    stop: stopSequences,
    presence_penalty: presencePenalty,
    frequency_penalty: frequencyPenalty,
    response_format: shape ? jsonSchemaFormat(toJsonSchema(fieldsOf(shape))) : plain,
  }
}
