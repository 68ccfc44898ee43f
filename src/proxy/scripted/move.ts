import type { ChatTool } from '../../wire/chat.ts'

export interface Call {
  name: string
  arguments: Record<string, unknown>
}

/** One reply of the model. */
export interface Said {
  text?: string
  calls: Call[]
}

/** What the agent's latest request holds: the tools on offer, and the results of the last calls, in their order. */
export interface View {
  tools: ChatTool[]
  results: string[]
}

/** A stretch of the conversation. It yields the calls of each reply, and is resumed with the agent's next request. */
export type Moves<T> = Generator<Call[], T, View>
