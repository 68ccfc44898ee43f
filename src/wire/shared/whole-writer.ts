import type { Ending, ReplyWriter } from '../dialect.ts'
import type { Fields } from '../json.ts'

export interface WholeReply extends Ending {
  text: string
  reasoning: string
}

/** For a client that does not stream: nothing is sent until the reply has ended. */
export function wholeWriter(render: (reply: WholeReply) => unknown, onChunk?: (chunk: Fields) => void): ReplyWriter {
  let text = ''
  let reasoning = ''
  return {
    contentType: 'application/json',
    start: () => '',
    delta(delta) {
      text += delta.text
      reasoning += delta.reasoning
      onChunk?.(delta.chunk)
      return ''
    },
    keepAlive: () => '',
    end: (ending) => JSON.stringify(render({ ...ending, text, reasoning })),
    fail: () => '',
  }
}
