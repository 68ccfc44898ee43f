const [QUOTE, BACKSLASH, OPEN_OBJECT, CLOSE_OBJECT, OPEN_LIST, CLOSE_LIST] = Buffer.from('"\\{}[]')
/** A row, its request, and a list in that: the objects below are the messages and the tools. */
const DEPTH = 3

/**
 * `JSON.parse` for rows that repeat each other. An object that an earlier row held is known by its bytes and given
 * again, not decoded: the garbage of parsing every repeat would double a command's memory.
 */
export function sharingParser(): (line: Buffer) => unknown {
  const known = new Map<number, { bytes: Buffer; value: unknown }>()
  const objectIn = (line: Buffer, from: number, to: number, hash: number): unknown => {
    const earlier = known.get(hash)
    if (earlier?.bytes.compare(line, from, to) === 0) return earlier.value
    const bytes = Buffer.from(line.subarray(from, to))
    const value: unknown = JSON.parse(bytes.toString())
    known.set(hash, { bytes, value })
    return value
  }
  return (line) => {
    const objects: unknown[] = []
    let [outline, copied] = ['', 0]
    eachObject(line, (from, to, hash) => {
      outline += `${line.toString('utf8', copied, from)}{"at":${objects.push(objectIn(line, from, to, hash)) - 1}}`
      copied = to
    })
    return filled(JSON.parse((outline + line.toString('utf8', copied)).trim()), objects, 0)
  }
}

function eachObject(line: Buffer, take: (from: number, to: number, hash: number) => void): void {
  let depth = 0
  let from = -1
  let hash = 0
  let inText = false
  for (let at = 0; at < line.length; at++) {
    const byte = line[at] as number
    hash = (Math.imul(hash, 131) + byte) | 0
    if (inText) {
      if (byte === BACKSLASH) hash = (hash + (line[++at] ?? 0)) | 0
      else if (byte === QUOTE) inText = false
    } else if (byte === QUOTE) inText = true
    else if (byte === OPEN_OBJECT || byte === OPEN_LIST) {
      if (depth++ !== DEPTH || byte !== OPEN_OBJECT) continue
      from = at
      hash = 0
    } else if ((byte === CLOSE_OBJECT || byte === CLOSE_LIST) && --depth === DEPTH && from >= 0) {
      take(from, at + 1, hash)
      from = -1
    }
  }
}

function filled(value: unknown, objects: unknown[], depth: number): unknown {
  if (typeof value !== 'object' || value === null) return value
  const fields = value as Record<string, unknown>
  if (depth === DEPTH) return Array.isArray(value) ? value : objects[Number(fields.at)]
  for (const key of Object.keys(fields)) fields[key] = filled(fields[key], objects, depth + 1)
  return value
}
