import Anthropic from '@anthropic-ai/sdk'
import { type Content, type GenerateContentResponse, GoogleGenAI } from '@google/genai'
import OpenAI from 'openai'
import type { DialectName } from '../../wire/chat.ts'
import { fieldsOf, stringOf } from '../../wire/json.ts'

export interface SeenCall {
  id?: string
  name?: string
  args?: unknown
}

/** A reply as an official SDK understood it. `finish` and `usage` are in the dialect's own words. */
export interface Seen {
  id?: string
  text: string
  reasoning: string
  calls: SeenCall[]
  finish?: string | null
  usage: unknown
  /** The reply as the next request's history holds it. */
  history: unknown[]
}

export interface Ask {
  prompt?: string
  /** The names of the tools to offer. */
  tools?: string[]
  /** An earlier reply to the same prompt, each of whose calls gave the result `ok`. */
  after?: Seen
  maxTokens?: number
  /** More fields for the request, in the dialect's own words; for Gemini, its config. */
  extra?: Record<string, unknown>
  signal?: AbortSignal
  /** Called with each piece of text that a streaming client gets. */
  onText?: (text: string) => void
}

export const TOKEN = 'token-of-the-attempt'
const CLIENT_MODEL = 'client-model'
export const SCHEMA = { type: 'object' as const, properties: { path: { type: 'string' } } }
export const DIALECTS: DialectName[] = ['chat', 'responses', 'messages', 'gemini']
export const MODES = DIALECTS.flatMap((dialect) => [true, false].map((stream) => ({ dialect, stream })))

export function sdks(origin: string, apiKey = TOKEN) {
  return {
    openai: new OpenAI({ baseURL: `${origin}/v1`, apiKey, maxRetries: 0 }),
    anthropic: new Anthropic({ baseURL: origin, apiKey, authToken: null, maxRetries: 0 }),
    google: new GoogleGenAI({ apiKey, vertexai: false, httpOptions: { baseUrl: origin } }),
  }
}
export type Mode = (typeof MODES)[number]
export type Sdks = ReturnType<typeof sdks>

type Unstreamed<Body> = Omit<Body, 'stream'>

function only<Item extends { type: string }, Type extends Item['type']>(items: Item[], type: Type) {
  return items.filter((item): item is Extract<Item, { type: Type }> => item.type === type)
}

function parsed(args: string): unknown {
  try {
    return JSON.parse(args)
  } catch {
    return args
  }
}

async function chat({ openai }: Sdks, stream: boolean, ask: Ask): Promise<Seen> {
  const results = (ask.after?.calls ?? []).map(({ id }) => ({ role: 'tool', tool_call_id: id, content: 'ok' }))
  const body = {
    model: CLIENT_MODEL,
    messages: [{ role: 'user', content: ask.prompt ?? 'Hi!' }, ...(ask.after?.history ?? []), ...results],
    tools: ask.tools?.map((name) => ({ type: 'function', function: { name, parameters: SCHEMA } })),
    max_tokens: ask.maxTokens,
    ...(stream && { stream_options: { include_usage: true } }),
    ...ask.extra,
  } as Unstreamed<OpenAI.ChatCompletionCreateParams>
  const thought = (from: unknown) => stringOf(fieldsOf(from).reasoning_content ?? fieldsOf(from).reasoning)
  let reasoning = ''
  const reply = stream
    ? await openai.chat.completions
        .stream(body, { signal: ask.signal })
        .on('content', (text) => ask.onText?.(text))
        .on('chunk', ({ choices }) => {
          reasoning += thought(choices[0]?.delta)
        })
        .finalChatCompletion()
    : await openai.chat.completions.create(body, { signal: ask.signal })
  const { message, finish_reason } = reply.choices[0] as OpenAI.ChatCompletion.Choice
  reasoning ||= thought(message)
  const { content, tool_calls } = message
  return {
    id: reply.id,
    text: content ?? '',
    reasoning,
    calls: only(tool_calls ?? [], 'function').map(({ id, function: fn }) => ({
      id,
      name: fn.name,
      args: parsed(fn.arguments),
    })),
    finish: finish_reason,
    usage: reply.usage,
    history: [{ role: 'assistant', content, tool_calls, reasoning_content: reasoning || undefined }],
  }
}

async function responses({ openai }: Sdks, stream: boolean, ask: Ask): Promise<Seen> {
  const results = (ask.after?.calls ?? []).map(({ id }) => ({
    type: 'function_call_output',
    call_id: id,
    output: 'ok',
  }))
  const body = {
    model: CLIENT_MODEL,
    input: [{ role: 'user', content: ask.prompt ?? 'Hi!' }, ...(ask.after?.history ?? []), ...results],
    tools: ask.tools?.map((name) => ({ type: 'function', name, parameters: SCHEMA })),
    max_output_tokens: ask.maxTokens,
    ...ask.extra,
  } as Unstreamed<OpenAI.Responses.ResponseCreateParams>
  const reply: Pick<OpenAI.Responses.Response, 'id' | 'status' | 'error' | 'output' | 'incomplete_details' | 'usage'> =
    stream
      ? await openai.responses
          .stream(body, { signal: ask.signal })
          .on('response.output_text.delta', ({ delta }) => ask.onText?.(delta))
          .finalResponse()
      : await openai.responses.create(body, { signal: ask.signal })
  if (reply.status === 'failed') throw Object.assign(new Error(reply.error?.message), reply.error)
  return {
    id: reply.id,
    text: only(reply.output, 'message')
      .map((item) => only(item.content, 'output_text')[0]?.text)
      .join(''),
    reasoning: only(reply.output, 'reasoning')
      .map((item) => item.summary[0]?.text)
      .join(''),
    calls: only(reply.output, 'function_call').map((item) => ({
      id: item.call_id,
      name: item.name,
      args: parsed(item.arguments),
    })),
    finish: reply.incomplete_details?.reason ?? reply.status,
    usage: reply.usage,
    history: reply.output,
  }
}

async function messages({ anthropic }: Sdks, stream: boolean, ask: Ask): Promise<Seen> {
  const content = ask.after?.calls.map(({ id }) => ({ type: 'tool_result', tool_use_id: id, content: 'ok' }))
  const body = {
    model: CLIENT_MODEL,
    max_tokens: ask.maxTokens ?? 1000,
    messages: [
      { role: 'user', content: ask.prompt ?? 'Hi!' },
      ...(ask.after ? [...ask.after.history, { role: 'user', content }] : []),
    ],
    tools: ask.tools?.map((name) => ({ name, input_schema: SCHEMA })),
    ...ask.extra,
  } as Unstreamed<Anthropic.MessageCreateParams>
  const reply: Anthropic.Message = stream
    ? await anthropic.messages
        .stream(body, { signal: ask.signal })
        .on('text', (text) => ask.onText?.(text))
        .finalMessage()
    : await anthropic.messages.create(body, { signal: ask.signal })
  return {
    id: reply.id,
    text: only(reply.content, 'text')
      .map((block) => block.text)
      .join(''),
    reasoning: only(reply.content, 'thinking')
      .map((block) => block.thinking)
      .join(''),
    calls: only(reply.content, 'tool_use').map(({ id, name, input }) => ({ id, name, args: input })),
    finish: reply.stop_reason,
    usage: reply.usage,
    history: [{ role: 'assistant', content: reply.content }],
  }
}

async function gemini({ google }: Sdks, stream: boolean, ask: Ask): Promise<Seen> {
  const results = ask.after?.calls.map(({ id, name }) => ({
    functionResponse: { id, name, response: { output: 'ok' } },
  }))
  const { contents, ...extra } = ask.extra ?? {}
  const functionDeclarations = ask.tools?.map((name) => ({ name, parametersJsonSchema: SCHEMA }))
  const request = {
    model: CLIENT_MODEL,
    contents: (contents ?? [
      { role: 'user', parts: [{ text: ask.prompt ?? 'Hi!' }] },
      ...(ask.after ? [...ask.after.history, { role: 'user', parts: results }] : []),
    ]) as Content[],
    config: {
      tools: functionDeclarations && [{ functionDeclarations }],
      maxOutputTokens: ask.maxTokens,
      abortSignal: ask.signal,
      ...extra,
    },
  }
  const pieces: GenerateContentResponse[] = []
  const source = stream
    ? await google.models.generateContentStream(request)
    : [await google.models.generateContent(request)]
  for await (const piece of source) {
    pieces.push(piece)
    for (const part of piece.candidates?.[0]?.content?.parts ?? [])
      if (part.text && !part.thought) ask.onText?.(part.text)
  }
  const history = pieces.flatMap((piece) => piece.candidates?.[0]?.content ?? [])
  const parts = history.flatMap((content) => content.parts ?? [])
  const last = pieces.at(-1)
  return {
    id: last?.responseId,
    text: parts.map((part) => (part.thought ? '' : (part.text ?? ''))).join(''),
    reasoning: parts.map((part) => (part.thought ? part.text : '')).join(''),
    calls: parts.flatMap((part) => part.functionCall ?? []),
    finish: last?.candidates?.[0]?.finishReason,
    usage: last?.usageMetadata,
    history,
  }
}

/** One call through the dialect's official SDK. */
export function askThrough(clients: Sdks, mode: Mode, ask: Ask = {}) {
  return { chat, responses, messages, gemini }[mode.dialect](clients, mode.stream, ask)
}

/** Each dialect's words for the ways in which a reply can end. */
export const FINISH = {
  chat: { tools: 'tool_calls', length: 'length', filter: 'content_filter' },
  responses: { tools: 'completed', length: 'max_output_tokens', filter: 'content_filter' },
  messages: { tools: 'tool_use', length: 'max_tokens', filter: 'refusal' },
  gemini: { tools: 'STOP', length: 'MAX_TOKENS', filter: 'SAFETY' },
}
