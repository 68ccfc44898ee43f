import { readFileSync } from 'node:fs'
import { join } from 'node:path'
import { Conversation } from '../../src/proxy/scripted/conversation.ts'
import { sideReply } from '../../src/proxy/scripted/side-reply.ts'
import { packageRoot } from '../../src/util/package-root.ts'
import { AGENTS } from './agents.ts'

const read = (file) => readFileSync(join(packageRoot, 'scenarios/03-bugfix-fizzbuzz', file), 'utf8')

/** A mock provider's model. It solves the bug-fix scenario, and goes only by the conversation, so any number can share it. */
export function bugfixModel() {
  const steps = ['ls', read('solution.sh')].map((command) => ({ title: 'Work', command }))
  const script = { prompts: [{ prompt: read('prompt.txt'), steps, answer: 'Fixed.' }], plan: false }
  const names = { shell: AGENTS.flatMap(({ shellTools }) => shellTools), plan: [], subagent: [] }
  return (request) => {
    if (!request.tools?.length) return { text: sideReply(request) }
    const conversation = new Conversation(script, names)
    for (const [at, { role }] of request.messages.entries()) {
      if (role === 'assistant') conversation.reply({ ...request, messages: request.messages.slice(0, at) })
    }
    const reply = conversation.reply(request)
    return typeof reply === 'string'
      ? { text: reply }
      : { calls: reply.map((call) => ({ name: call.name, args: call.arguments })) }
  }
}
