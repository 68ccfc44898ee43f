import { randomUUID } from 'node:crypto'
import { inspect } from 'node:util'
import type { BroadcastChannel, MessagePort } from 'node:worker_threads'
import { LabError } from '../../util/errors.ts'

type Functions = Record<string, (...args: never[]) => unknown>
type Message = { id: string; name?: string; args?: never[]; value?: unknown; error?: Record<string, unknown> }

export type Caller<T extends Functions> = <Name extends keyof T & string>(
  name: Name,
  ...args: Parameters<T[Name]>
) => Promise<Awaited<ReturnType<T[Name]>>>

/** Offers `ours` to the thread at the other end of a port, and gives what calls its functions. */
export function connect<Theirs extends Functions>(
  port: MessagePort | BroadcastChannel,
  ours: Functions = {},
): Caller<Theirs> {
  const waiting = new Map<string, { resolve(value: never): void; reject(error: Error): void }>()
  async function receive({ id, name, args = [], value, error }: Message): Promise<void> {
    if (name === undefined) {
      if (error) waiting.get(id)?.reject(unpack(error))
      else waiting.get(id)?.resolve(value as never)
      waiting.delete(id)
    } else if (ours[name]) {
      try {
        port.postMessage({ id, value: await ours[name](...args) })
      } catch (thrown) {
        port.postMessage({ id, error: pack(thrown) })
      }
    }
  }
  Object.assign(port, { onmessage: ({ data }: { data: Message }) => receive(data) }).unref()
  return (name, ...args) =>
    new Promise((resolve, reject) => {
      const id = randomUUID()
      port.postMessage({ id, name, args })
      waiting.set(id, { resolve, reject })
    })
}

/** A structured clone of an error loses the very fields that tell a failure from a fault. */
export function pack(thrown: unknown): Record<string, unknown> {
  if (!(thrown instanceof Error)) return { message: String(thrown) }
  const fields = ['name', 'message', 'stack', 'code', 'expected', 'actual'].filter((field) => field in thrown)
  return Object.fromEntries(fields.map((field) => [field, cloneable(Reflect.get(thrown, field))]))
}

export function unpack(fields: Record<string, unknown>): Error {
  return Object.assign(fields.name === 'LabError' ? new LabError('', '') : new Error(), fields)
}

/** What cannot be sent, such as `expect.any()`, goes as text. */
function cloneable(value: unknown, depth = 8): unknown {
  try {
    return structuredClone(value)
  } catch {
    const inner = (item: unknown): unknown => cloneable(item, depth - 1)
    if (depth > 0 && Array.isArray(value)) return value.map(inner)
    if (depth === 0 || value?.constructor !== Object) return inspect(value, { breakLength: Infinity })
    return Object.fromEntries(Object.entries(value).map(([key, item]) => [key, inner(item)]))
  }
}
