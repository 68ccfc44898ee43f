import * as z from 'zod'
import { brief } from '../../../scenario/check-failure.ts'
import { messageOf } from '../../../util/errors.ts'
import { parseExact } from '../json.ts'

const MAX_LINE_MIB = 1
export const MAX_TOTAL_MIB = 16
const MAX_LINES = 5000
const NEWLINE = 10

/** The candidate broke the protocol, which is its failure and not the harness's. */
export class ProtocolError extends Error {}

const messageSchema = z.discriminatedUnion(
  'type',
  [
    z.strictObject({
      type: z.literal('call'),
      id: z.union([z.string(), z.number()], 'expected a string or a number').optional(),
      method: z.string().regex(/^[\w-]+$/, 'expected the name of a method'),
      arguments: z.unknown().optional(),
    }),
    z.strictObject({
      type: z.literal('answer'),
      answer: z.unknown().refine((value) => value !== undefined, 'missing'),
    }),
  ],
  'expected an object whose "type" is "call" or "answer"',
)

export type Message = z.output<typeof messageSchema>

/** The lines that are not blank, numbered from 1. The last needs no line end. */
export async function* readLines(
  output: AsyncIterable<Buffer> | Iterable<Buffer>,
): AsyncGenerator<[line: string, number: number]> {
  let parts: Buffer[] = []
  let [lineBytes, totalBytes, number] = [0, 0, 1]
  const take = (): string => Buffer.concat(parts).toString().trim()

  for await (let chunk of output) {
    while (chunk.length > 0) {
      const end = chunk.indexOf(NEWLINE)
      const part = chunk.subarray(0, end < 0 ? undefined : end + 1)
      chunk = chunk.subarray(part.length)
      parts.push(part)
      lineBytes += part.length
      totalBytes += part.length
      if (lineBytes > MAX_LINE_MIB * 2 ** 20) throw new ProtocolError(`line ${number} is over ${MAX_LINE_MIB} MiB`)
      if (totalBytes > MAX_TOTAL_MIB * 2 ** 20) throw new ProtocolError(`it wrote over ${MAX_TOTAL_MIB} MiB`)
      if (number > MAX_LINES) throw new ProtocolError(`it wrote over ${MAX_LINES} lines`)
      if (end < 0) break
      const line = take()
      if (line) yield [line, number]
      ;[parts, lineBytes, number] = [[], 0, number + 1]
    }
  }
  const last = take()
  if (last) yield [last, number]
}

export function parseMessage(line: string, number: number): Message {
  let value: unknown
  try {
    value = parseExact(line)
  } catch (error) {
    const cause = brief(messageOf(error))
    throw new ProtocolError(`line ${number} is not JSON (${cause}): ${brief(line)}. Print anything else to stderr`)
  }
  const message = messageSchema.safeParse(value)
  if (message.success) return message.data
  const [issue] = message.error.issues
  const cause = brief([...(issue?.path ?? []), issue?.message].join(': '))
  throw new ProtocolError(`line ${number} is not a message (${cause}): ${brief(line)}`)
}
