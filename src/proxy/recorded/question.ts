import { sortListings } from '../../trace/sort-listings.ts'
import { type ChatMessage, type ChatRequest, type ChatTool, textOf } from '../../wire/chat.ts'
import { hashOf, hashOfLines, type Line, type LineReader } from './lines.ts'
import type { Question } from './recording.ts'

export interface Message {
  role: ChatMessage['role']
  lines: Line[]
}

/** A request as a replay sees it. The first part is what a recording keeps. */
export interface Asked {
  question: Question
  tools: Record<string, string>
  /** The user and tool messages after the model's last reply. */
  news: Message[]
  /** All that the agent tells the model, instructions included, in an order that parallel results do not change. */
  lines: Line[]
}

export function askedIn(request: ChatRequest, kind: Question['kind'], read: LineReader): Asked {
  const messages = request.messages.map(({ role, content }) => ({
    role,
    lines: role === 'assistant' ? [] : read(textOf(content)),
  }))
  const replies = messages.flatMap(({ role }, index) => (role === 'assistant' ? index : []))
  const talk = (from: number, to?: number): Message[] =>
    messages.slice(from, to).filter(({ role }) => role === 'user' || role === 'tool')
  const hash = (some: Message[]): string => hashOfLines(some.flatMap(({ lines }) => lines))
  const lastReply = replies.at(-1) ?? 0
  const offered: ChatTool[] = JSON.parse(JSON.stringify(request.tools ?? [], sortListings))
  const tools = offered.map(({ function: { name, description = '', parameters = {} } }) => ({
    name,
    lines: read(`${description}\n${JSON.stringify(parameters)}`),
  }))
  return {
    question: {
      kind,
      thread: hash(talk(0, replies[0])),
      depth: replies.length,
      after: request.messages[lastReply]?.tool_calls?.at(-1)?.id,
      history: hash(talk(0, lastReply)),
      news: hash(talk(lastReply)),
      system: hash(messages.filter(({ role }) => role === 'system')),
    },
    tools: Object.fromEntries(tools.map(({ name, lines }) => [name, hashOf(lines.map((line) => line.hash).join())])),
    news: talk(lastReply),
    lines: [...tools, ...messages]
      .map(({ lines }) => ({ lines, hash: hashOfLines(lines) }))
      .sort((a, b) => a.hash.localeCompare(b.hash, 'en'))
      .flatMap(({ lines }) => lines),
  }
}
