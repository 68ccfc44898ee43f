import { createReadStream } from 'node:fs'
import { text } from 'node:stream/consumers'

/** How the outputs of the lab and of Vitest's reporters begin. A shell empties the file that it is about to write. */
const OPENINGS = [
  /^$/,
  /^\{\s*"schema_version": \d+,\s*"(suite|model|results|groups)":/,
  /^\{\s*"(verdict|numTotalTestSuites)":/,
  /^\[\s*\{\s*"sweep":/,
  /^tool,version,labels,/,
  /^<\?xml.*\s*<testsuites /,
  /<title>Agent lab report<\/title>/,
]

/** Told by its content, since a program may keep its prompts or settings in a file of the same kind. */
export async function isReport(path: string): Promise<boolean> {
  if (!/\.(html|csv|xml|json)$/i.test(path)) return false
  const opening = await text(createReadStream(path, { end: 1023 }))
  return OPENINGS.some((pattern) => pattern.test(opening))
}
