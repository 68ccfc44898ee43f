import * as z from 'zod'
import type { ChatMessage, ChatRequest, ChatTool } from '../../../wire/chat.ts'
import { Conversation } from '../conversation.ts'
import type { AgentToolNames, Script } from '../script.ts'

export interface TestTool {
  offered: ChatTool
  run(args: unknown): string
}

/** A tool that throws on arguments that its schema does not allow. */
export function tool<T extends z.ZodType>(name: string, schema: T, run: (args: z.output<T>) => string): TestTool {
  const parameters = z.toJSONSchema(schema, { reused: 'ref' })
  return { offered: { type: 'function', function: { name, parameters } }, run: (args) => run(schema.parse(args)) }
}

interface Habits {
  names?: Partial<AgentToolNames>
  /** Changes the history on its way to the model. */
  rewrite?(messages: ChatMessage[]): ChatMessage[]
  /** Sends every request this many times. */
  sends?: number
}

/** The smallest agent loop. `tools` may grow while it runs. */
export function agentFor(script: Script, tools: TestTool[], { names, rewrite, sends = 1 }: Habits = {}) {
  const conversation = new Conversation(script, { shell: [], plan: [], subagent: [], ...names })
  const messages: ChatMessage[] = [{ role: 'system', content: 'Be useful.' }]
  const called: string[] = []

  function ask(prompt: string): string {
    messages.push({ role: 'user', content: prompt })
    while (called.length < 100) {
      const offered = tools.map((each) => each.offered)
      const request: ChatRequest = { model: 'm', messages: rewrite?.(messages) ?? [...messages], tools: offered }
      for (let send = 1; send < sends; send++) conversation.reply(request)
      const reply = conversation.reply(request)
      if (typeof reply === 'string') {
        messages.push({ role: 'assistant', content: reply })
        return reply
      }
      const calls = reply.map((call) => ({ ...call, id: `call_${called.push(call.name)}` }))
      const tool_calls = calls.map(({ id, name, arguments: args }) => ({
        id,
        type: 'function' as const,
        function: { name, arguments: JSON.stringify(args) },
      }))
      const results = calls.map(({ id, name, arguments: args }): ChatMessage => {
        const found = tools.find((each) => each.offered.function.name === name)
        if (!found) throw new Error(`${name} was never offered`)
        return { role: 'tool', tool_call_id: id, content: found.run(args) }
      })
      // Parallel calls finish in any order.
      messages.push({ role: 'assistant', content: null, tool_calls }, ...results.reverse())
    }
    throw new Error('The scripted model never stopped')
  }
  return { ask, called, conversation }
}
