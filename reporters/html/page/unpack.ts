import { memoize } from '../../../src/util/memoize.ts'
import { PACK_MARK } from '../model.ts'

function inflate(id: string): Promise<string> {
  const bytes = Uint8Array.from(atob(document.getElementById(id)?.textContent ?? ''), (byte) => byte.charCodeAt(0))
  return new Response(new Blob([bytes]).stream().pipeThrough(new DecompressionStream('gzip'))).text()
}

const shared = memoize(async (id: string): Promise<unknown> => JSON.parse(await inflate(id)))

const isMark = (value: unknown): value is string => typeof value === 'string' && value.startsWith(PACK_MARK)

/** The value that `pack` stored. */
export async function unpack<T>(id: string): Promise<T> {
  const json = await inflate(id)
  const marks = new Set<string>()
  JSON.parse(json, (_, value) => isMark(value) && marks.add(value))
  const found = new Map(await Promise.all([...marks].map(async (mark) => [mark, await shared(mark.slice(1))] as const)))
  return JSON.parse(json, (_, value) => (isMark(value) ? found.get(value) : value))
}
