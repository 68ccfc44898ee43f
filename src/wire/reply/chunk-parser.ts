import { createParser } from 'eventsource-parser'
import type { RawEvent } from '../dialect.ts'
import { type Fields, isFields, parseJson } from '../json.ts'

/** The most that is held in memory of one event, one JSON reply, or one reply's tool calls. */
export const MAX_HELD_CHARS = 64 * 2 ** 20

interface Listener {
  chunk(chunk: Fields, event: RawEvent): void
  done(): void
  /** The upstream's error, or a message of ours about bytes that make no sense. */
  error(error: unknown): void
}

export interface ChunkParser {
  feed(text: string): void
  end(): void
}

/** Upstreams mislabel their replies, so the first character decides between events and one JSON document. */
export function chunkParser(listener: Listener): ChunkParser {
  let parser: ChunkParser | undefined
  return {
    feed(text) {
      const start = parser ? text : text.trimStart()
      if (!start) return
      parser ??= start.startsWith('{') ? documentParser(listener) : eventParser(listener)
      parser.feed(start)
    },
    end: () => parser?.end(),
  }
}

function documentParser(listener: Listener): ChunkParser {
  let document = ''
  return {
    feed(text) {
      document += text
      if (document.length > MAX_HELD_CHARS) listener.error('The reply is over 64 MiB.')
    },
    end() {
      const chunk = parseJson(document)
      if (isFields(chunk)) {
        listener.chunk(chunk, { data: document, fields: chunk, whole: true })
        listener.done()
      } else listener.error('The reply is not complete JSON.')
    },
  }
}

function eventParser(listener: Listener): ChunkParser {
  let ended = false
  const parser = createParser({
    maxBufferSize: MAX_HELD_CHARS,
    onEvent({ event, data }) {
      const chunk = data.startsWith('[DONE]') ? undefined : parseJson(data)
      if (event === 'error') listener.error(chunk ?? data)
      else if (isFields(chunk)) listener.chunk(chunk, { name: event, data, fields: chunk })
      else if (data.trim() === '[DONE]') listener.done()
      else if (chunk === undefined && data.trim() && event !== 'ping' && !ended) {
        listener.error(`An event is not JSON: ${data.slice(0, 200)}`)
      }
    },
    onError({ type, field, value = '', line = '' }) {
      if (type === 'max-buffer-size-exceeded') listener.error('An event is over 64 MiB.')
      else if (field === 'error') listener.error(parseJson(value) ?? value)
      else if (line.startsWith('{"error"')) listener.error(parseJson(line) ?? line)
    },
  })
  return {
    feed: (text) => parser.feed(text),
    end() {
      ended = true
      parser.feed('\n\n')
    },
  }
}
