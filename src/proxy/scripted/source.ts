import type { ModelSource } from '../types.ts'
import { completionOf } from './completion.ts'
import { Conversation } from './conversation.ts'
import type { AgentToolNames, Script } from './script.ts'
import { sideReply } from './side-reply.ts'

/** A model that plays a script through the agent's own tools. It keeps its place, so make one for each attempt. */
export function scriptedSource(script: Script, names: AgentToolNames): ModelSource {
  const conversation = new Conversation(script, names)
  let replies = 0
  return {
    kind: 'scripted',
    async complete(request, { kind }) {
      const reply = kind === 'side' ? sideReply(request) : conversation.reply(request)
      return completionOf(reply, request, ++replies)
    },
  }
}
