import * as z from 'zod'
import type { ChatTool } from '../chat.ts'
import { customTool } from '../shared/custom-tool.ts'
import { anyObject, typed } from '../shared/fields.ts'
import { parseRequest } from '../shared/request-error.ts'
import { hashedName } from '../shared/tool-names.ts'

export interface ToolIdentity {
  name: string
  namespace?: string
  custom?: boolean
}

const definition = z.looseObject({
  name: z.string(),
  description: z.string().nullish(),
  parameters: anyObject.nullish(),
  strict: z.boolean().nullish(),
  tools: z.array(typed).default([]),
})

/** Gives namespaced and custom tools flat function names, and takes those back to what the client declared. */
export class ToolTable {
  readonly #offered = new Map<string, ChatTool>()
  readonly #identities = new Map<string, ToolIdentity>()
  readonly #flatNames = new Map<string, string>()
  readonly #dropped: Set<string>

  constructor(dropped: Set<string>) {
    this.#dropped = dropped
  }

  get tools(): ChatTool[] {
    return [...this.#offered.values()]
  }

  add(tools: z.output<typeof typed>[], namespace?: { name: string; description?: string | null }): void {
    for (const [index, tool] of tools.entries()) {
      if (!['function', 'custom', 'namespace'].includes(tool.type)) {
        this.#dropped.add(`tool of type ${tool.type}`)
        continue
      }
      const { name, description, parameters, strict, tools: members, format } = parseRequest(definition, tool, 'tools')
      if (tool.type === 'namespace') {
        this.add(members, { name, description })
        continue
      }
      const flat = this.flatName(name, namespace?.name)
      const custom = tool.type === 'custom'
      // A namespace's own description has no place in a flat list, so its first tool carries it.
      const text = [index === 0 && namespace?.description, description].filter(Boolean).join('\n\n') || undefined
      const fn = { name: flat, description: text, parameters: parameters ?? { type: 'object', properties: {} } }
      this.#identities.set(flat, { name, namespace: namespace?.name, custom })
      this.#offered.set(
        flat,
        custom ? customTool(flat, text, format) : { type: 'function', function: { ...fn, ...(strict && { strict }) } },
      )
    }
  }

  flatName(name: string, namespace?: string): string {
    const key = JSON.stringify([namespace, name])
    const known = this.#flatNames.get(key)
    if (known !== undefined) return known
    const plain = !namespace || namespace === 'functions' ? name : `${namespace.replace(/__$/, '')}__${name}`
    const flat = this.#identities.has(plain) ? hashedName(plain, key) : plain
    if (flat !== plain) this.#dropped.add(`tool ${plain}: renamed ${flat}, as the name was taken`)
    this.#flatNames.set(key, flat)
    if (!this.#identities.has(flat)) this.#identities.set(flat, { name, namespace })
    return flat
  }

  /** The flat name for a call in the history, which may leave out the default namespace. */
  calledName(name: string, namespace?: string): string {
    return !namespace && this.#identities.get(name)?.name === name ? name : this.flatName(name, namespace)
  }

  identify(flat: string): ToolIdentity {
    return this.#identities.get(flat) ?? { name: flat }
  }
}
