import { readFileSync } from 'node:fs'
import { join } from 'node:path'
import { Conversation } from '../../src/proxy/scripted/conversation.ts'
import { sideReply } from '../../src/proxy/scripted/side-reply.ts'
import { packageRoot } from '../../src/util/package-root.ts'
import { AGENTS } from './agents.ts'

const read = (file) => readFileSync(join(packageRoot, 'scenarios/03-bugfix-fizzbuzz', file), 'utf8')

/** A mock provider's model. It solves the bug-fix scenario once for each agent, which it tells apart by their tools. */
export function bugfixModel() {
  const steps = ['ls', read('solution.sh')].map((command) => ({ title: 'Work', command }))
  const script = { prompts: [{ prompt: read('prompt.txt'), steps, answer: 'Fixed.' }], plan: false }
  const names = { shell: AGENTS.flatMap(({ shellTools }) => shellTools), plan: [], subagent: [] }
  const conversations = new Map()
  return (request) => {
    if (!request.tools?.length) return { text: sideReply(request) }
    const agent = request.tools.map((tool) => tool.function.name).join()
    if (!conversations.has(agent)) conversations.set(agent, new Conversation(script, names))
    const reply = conversations.get(agent).reply(request)
    return typeof reply === 'string'
      ? { text: reply }
      : { calls: reply.map((call) => ({ name: call.name, args: call.arguments })) }
  }
}
