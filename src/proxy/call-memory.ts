import type { ChatMessage, ChatRequest } from '../wire/chat.ts'
import type { Call } from '../wire/dialect.ts'
import type { Fields } from '../wire/json.ts'
import type { ReasoningField } from '../wire/reply/reasoning.ts'

export interface Thought {
  text: string
  field?: ReasoningField
  details: Fields[]
}

const MAX_REMEMBERED = 2000

/** What the upstream said with each tool call and needs back, which most clients have no place for. */
export class CallMemory {
  readonly #ids = new Set<string>()
  readonly #calls = new Map<string, { thought: Thought; extra: Fields }>()
  #field: ReasoningField = 'reasoning_content'

  /** Gives each call an id that no other call has had. The ids depend only on the order of the replies. */
  remember(calls: Call[], thought: Thought, request: ChatRequest): Call[] {
    this.#field = thought.field ?? this.#field
    for (const message of request.messages) for (const { id } of message.tool_calls ?? []) this.#ids.add(id)
    return calls.map((call) => {
      let id = call.id
      for (let n = this.#ids.size + 1; !id || this.#ids.has(id); n++) id = `${call.id || 'call_lab'}_${n}`
      this.#ids.add(id)
      if (thought.text || thought.details.length || Object.keys(call.extra).length) {
        this.#calls.set(id, { thought, extra: call.extra })
      }
      const [oldest = ''] = this.#calls.keys()
      if (this.#calls.size > MAX_REMEMBERED) this.#calls.delete(oldest)
      return { ...call, id }
    })
  }

  restore(messages: ChatMessage[], dropped: Set<string>): ChatMessage[] {
    return messages.map((message) => (message.role === 'assistant' ? this.#restored(message, dropped) : message))
  }

  #restored(message: ChatMessage, dropped: Set<string>): ChatMessage {
    const { reasoning_content: returned, ...restored } = message
    const known = message.tool_calls?.map(({ id }) => this.#recall(id)) ?? []
    const thought = known.find(Boolean)?.thought
    if (!thought && !returned) return message
    const text = returned || (message.reasoning || !thought?.field ? '' : thought.text)
    if (text) restored[this.#field] = text
    if (text && !returned) dropped.add('reasoning: restored from an earlier reply')
    if (thought?.details.length) restored.reasoning_details ??= thought.details
    if (thought) restored.tool_calls = message.tool_calls?.map((call, index) => ({ ...known[index]?.extra, ...call }))
    return restored
  }

  /** Some clients put the tool's name in front of the id. */
  #recall(id: string): { thought: Thought; extra: Fields } | undefined {
    if (this.#calls.has(id)) return this.#calls.get(id)
    for (const [known, call] of this.#calls) if (id.endsWith(`_${known}`)) return call
    return undefined
  }
}
