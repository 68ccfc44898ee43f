import { LabError } from '../util/errors.ts'

const LINE_FEED = 10

/** The rows of JSON lines. A last line that a crash tore is passed over; damage anywhere else is an error. */
export async function* rowsIn<Row>(
  chunks: AsyncIterable<Buffer>,
  path: string,
  parse: (line: Buffer) => unknown = (line) => JSON.parse(line.toString().trim()),
): AsyncGenerator<Row> {
  let number = 0
  let torn: number | undefined
  for await (const line of linesIn(chunks)) {
    number++
    if (!line.includes('{') && line.toString().trim() === '') continue
    if (torn) {
      throw new LabError('BAD_TRACE', `${path}, line ${torn}, is not JSON. Remove that line, or run the case again.`)
    }
    let row: Row
    try {
      row = parse(line) as Row
    } catch {
      torn = number
      continue
    }
    yield row
  }
}

/** Each line is overwritten by the next. Node's `readline` would also end one at U+2028, which JSON leaves in a string. */
async function* linesIn(chunks: AsyncIterable<Buffer>): AsyncGenerator<Buffer> {
  let line = Buffer.alloc(0)
  let length = 0
  const add = (bytes: Buffer): void => {
    if (length + bytes.length > line.length)
      line = Buffer.concat([line.subarray(0, length)], 2 * (length + bytes.length))
    length += bytes.copy(line, length)
  }
  for await (const chunk of chunks) {
    let from = 0
    for (let end = chunk.indexOf(LINE_FEED); end >= 0; end = chunk.indexOf(LINE_FEED, from)) {
      add(chunk.subarray(from, end))
      yield line.subarray(0, length)
      length = 0
      from = end + 1
    }
    add(chunk.subarray(from))
  }
  yield line.subarray(0, length)
}
