import { isUtf8 } from 'node:buffer'
import { brief } from '../../scenario/check-failure.ts'
import { FOUND } from '../../scenario/tree.ts'
import type { Attempt } from '../../scenario/types.ts'
import { decodeText } from '../../util/text.ts'
import { type ExpectedLines, type ExpectedText, jsonDifference, textDifference, wording } from './difference.ts'
import { type Finding, type Match, type MatcherContext, match } from './match.ts'

export async function toHaveFile({ work }: Attempt, path: string, text?: ExpectedText): Promise<Match> {
  const absent = await absence(work, path)
  if (absent) return match(false, absent)
  if (text === undefined) return match(true, { subject: path, expected: 'no file', received: FOUND.file })
  return compare(path, await work.text(path), text)
}

export async function toHaveLines({ work }: Attempt, path: string, lines: ExpectedLines): Promise<Match> {
  const absent = await absence(work, path)
  return absent ? match(false, absent) : compare(path, await work.text(path), lines)
}

export async function toHaveJson(
  this: MatcherContext,
  { work }: Attempt,
  path: string,
  value: unknown,
): Promise<Match> {
  const absent = await absence(work, path)
  if (absent) return match(false, absent)
  const actual = await work.json(path)
  const difference = jsonDifference(this, actual, value)
  if (difference) return match(false, { ...difference, subject: `${path} at ${difference.subject}` })
  return match(true, { subject: path, expected: `anything but ${wording(value)}`, received: brief(actual) })
}

export async function toLeaveUnchanged(attempt: Attempt, ...paths: string[]): Promise<Match> {
  if (paths.length === 0) throw new TypeError('toLeaveUnchanged needs the path of at least one file or folder.')
  for (const path of paths) {
    const files = (await attempt.start.kind(path)) === 'folder' ? await attempt.start.files(path) : [path]
    for (const file of files) {
      const change = await changeTo(attempt, file)
      if (change) return match(false, change)
    }
  }
  return match(true, { subject: paths.join(', '), expected: 'a change', received: 'none' })
}

async function changeTo({ start, work }: Attempt, path: string): Promise<Finding | undefined> {
  const before = await start.bytes(path)
  const subject = `${path} was changed`
  const absent = await absence(work, path)
  if (absent) return { ...absent, subject }
  const after = await work.bytes(path)
  if (before.equals(after)) return undefined
  if ([before, after].every((bytes) => isUtf8(bytes) && !bytes.includes(0))) {
    return textDifference(subject, decodeText(after), decodeText(before))
  }
  return { subject, expected: `its ${before.length} bytes`, received: `${after.length} other bytes` }
}

async function absence(work: Attempt['work'], path: string): Promise<Finding | undefined> {
  const kind = await work.kind(path)
  return kind === 'file' ? undefined : { subject: path, expected: FOUND.file, received: FOUND[kind ?? 'missing'] }
}

function compare(path: string, text: string, expected: ExpectedText | ExpectedLines): Match {
  const difference = textDifference(path, text, expected)
  if (difference) return match(false, difference)
  return match(true, { subject: path, expected: `anything but ${wording(expected)}`, received: brief(text) })
}
