import { memoize } from '../../../../src/util/memoize.ts'
import { PACK_MARK } from '../../model.ts'

const wholeFile = new Promise((resolve) => addEventListener('DOMContentLoaded', resolve))
const MARKS = /(?<!\\)"\\u0000([0-9a-f]{20})"(?!:)/g

async function inflate(id: string): Promise<string> {
  // A large file is shown while it is still being read, and a pack is whole only once something follows it.
  if (!document.getElementById(id)?.nextSibling) await wholeFile
  const text = atob(document.getElementById(id)?.textContent ?? '')
  const bytes = new Uint8Array(text.length)
  for (let at = 0; at < text.length; at++) bytes[at] = text.charCodeAt(at)
  return new Response(new Blob([bytes]).stream().pipeThrough(new DecompressionStream('gzip'))).text()
}

const shared = memoize(inflate)

/** The value that `pack` stored. */
export async function unpack<T>(id: string): Promise<T> {
  const json = await inflate(id)
  const ids = new Set([...json.matchAll(MARKS)].map(([, each = '']) => each))
  if (ids.size === 0) return JSON.parse(json)
  const parsed = async (each: string) => [PACK_MARK + each, JSON.parse(await shared(each))] as const
  const found = new Map<unknown, unknown>(await Promise.all([...ids].map(parsed)))
  return JSON.parse(json, (_, value) => (typeof value === 'string' && found.has(value) ? found.get(value) : value))
}
