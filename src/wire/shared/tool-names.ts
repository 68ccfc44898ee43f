import { createHash } from 'node:crypto'
import type { ChatRequest } from '../chat.ts'
import { fieldsOf } from '../json.ts'

const MAX_LENGTH = 64

/** The name with a hash of `identity` at its end, within the upstream's rules for names. */
export function hashedName(name: string, identity = name): string {
  const hash = createHash('sha256').update(identity).digest('hex').slice(0, 8)
  return `${name.replace(/[^\w-]/g, '_').slice(0, MAX_LENGTH - hash.length - 1)}_${hash}`
}

/** Renames, in place, the tools whose names an upstream would refuse. Gives the original of each new name. */
export function shortenToolNames(request: ChatRequest, dropped: Set<string>): Map<string, string> {
  const originals = new Map<string, string>()
  const rename = (target: { name?: unknown }): void => {
    const { name } = target
    if (typeof name !== 'string' || (name.length <= MAX_LENGTH && /^[\w-]+$/.test(name))) return
    const short = hashedName(name)
    originals.set(short, name)
    dropped.add(`tool ${name}: renamed ${short}`)
    target.name = short
  }
  for (const tool of request.tools ?? []) rename(tool.function)
  for (const message of request.messages) for (const call of message.tool_calls ?? []) rename(call.function)
  rename(fieldsOf(fieldsOf(request.tool_choice).function))
  return originals
}
