import type { Dialect } from '../dialect.ts'
import { AS_ARRAY } from '../shared/forwarding.ts'
import { geminiError } from './error.ts'
import { readGeminiRequest } from './request.ts'
import { geminiStreamWriter, geminiWholeWriter } from './writer.ts'

export const gemini: Dialect = {
  name: 'gemini',
  translate(body, url) {
    const dropped = new Set<string>()
    const model = /\/models\/(.*):\w+$/.exec(url.pathname)?.[1] ?? ''
    const stream = url.pathname.endsWith(':streamGenerateContent')
    const sse = url.searchParams.get('alt') === 'sse'
    return {
      request: { model, ...readGeminiRequest(body, dropped), stream },
      dropped,
      framing: sse ? undefined : AS_ARRAY,
      writer: (meta) => (stream ? geminiStreamWriter(meta, sse) : geminiWholeWriter(meta)),
    }
  },
  errorBody: geminiError,
}
