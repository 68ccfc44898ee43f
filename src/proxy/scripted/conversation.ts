import { type ChatMessage, type ChatRequest, textOf } from '../../wire/chat.ts'
import type { Call, Moves } from './move.ts'
import { play } from './play.ts'
import type { AgentToolNames, Script } from './script.ts'

/** Calls, or the closing text. */
export type Reply = Call[] | string

/** A prompt's letters and digits, since agents quote and wrap it, and the local runtime rewrites its origins. */
function gist(text: string): string {
  return text.replace(/http:\/\/[\w.:-]+|[^\p{L}\p{N}]/gu, '')
}

/** The user messages since the model's last reply: a new prompt, and the agent's own notes. */
function unanswered(messages: ChatMessage[]): string[] {
  const replied = messages.slice(0, -1).findLastIndex((message) => message.role === 'assistant')
  return messages.slice(replied + 1).flatMap((message) => (message.role === 'user' ? textOf(message.content) : []))
}

/** Agents rewrite call ids, so results are paired with the calls in the agent's own copy of the reply. */
function resultsOf(messages: ChatMessage[], count: number): string[] {
  const calls = messages.flatMap((message) => message.tool_calls ?? []).slice(-count)
  const results = messages.filter((message) => message.role === 'tool').slice(-count)
  const distinct = new Set(calls.map((call) => call.id)).size === count
  return Array.from({ length: count }, (_, index) => {
    const paired = distinct ? results.find((result) => result.tool_call_id === calls[index]?.id) : undefined
    return textOf((paired ?? results[index])?.content)
  })
}

/** The same for a request that is sent again, even with other ids, notes or tools. */
function positionOf({ messages, tools = [] }: ChatRequest): string {
  const calls = messages.flatMap((message) => message.tool_calls ?? [])
  const replies = messages.filter((message) => message.role === 'assistant').length
  return JSON.stringify([replies, calls.length, calls.at(-1)?.function, tools.length > 0])
}

/** Keeps the place in a script over one attempt's turns. */
export class Conversation {
  readonly #script: Script
  readonly #names: AgentToolNames
  #index = 0
  #turn?: { moves: Moves<string>; reply: Reply; position: string; hadTools: boolean }

  constructor(script: Script, names: AgentToolNames) {
    this.#script = script
    this.#names = names
  }

  reply(request: ChatRequest): Reply {
    const turn = this.#turn
    const tools = request.tools ?? []
    if (!turn) return this.#begin(request)
    const repeated = turn.position === positionOf(request)
    if (typeof turn.reply !== 'string') {
      if (repeated) return turn.reply
      const results = resultsOf(request.messages, turn.reply.length)
      Object.assign(turn, { reply: turn.moves.next({ tools, results }).value, position: positionOf(request) })
      return turn.reply
    }
    // Without tools, the first call may have been for a title.
    const restarted = !turn.hadTools && tools.length > 0
    const stillAsked = (repeated || restarted) && this.#asks(request, this.#index)
    if (!stillAsked && this.#asks(request, this.#index + 1)) this.#index++
    else if (!restarted) return turn.reply
    return this.#begin(request)
  }

  #asks(request: ChatRequest, index: number): boolean {
    const prompt = this.#script.prompts[index]?.prompt
    const opening = gist(prompt ?? '').slice(0, 200)
    return prompt !== undefined && unanswered(request.messages).some((text) => gist(text).includes(opening))
  }

  #begin(request: ChatRequest): Reply {
    const { prompts, plan } = this.#script
    const tools = request.tools ?? []
    const prompt = prompts[this.#index] ?? { prompt: '', steps: [], answer: 'The scripted model has nothing to play.' }
    const stepsBefore = prompts.slice(0, this.#index).flatMap((earlier) => earlier.steps).length
    const moves = play({ prompt, stepsBefore, plan, names: this.#names }, tools)
    this.#turn = { moves, reply: moves.next().value, position: positionOf(request), hadTools: tools.length > 0 }
    return this.#turn.reply
  }
}
