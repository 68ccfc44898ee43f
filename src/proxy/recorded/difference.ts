import { diffArrays } from 'diff'
import { excerptOf, HIDDEN, hidden, shortened } from './excerpt.ts'
import type { Asked } from './question.ts'
import type { RecordedCall } from './recording.ts'

const CONTEXT_LINES = 2
const MAX_LINES = 40
const MAX_EDITS = 2000

/** How a request differs from the recorded one at its place: a sentence, and the lines that changed. */
export function differenceOf(recorded: RecordedCall, { question, news }: Asked): string {
  if (recorded.news === question.news) {
    return recorded.depth === question.depth
      ? 'Its new messages are as recorded, but the earlier ones are not.'
      : `It holds ${question.depth} of the model's replies, where the recorded one holds ${recorded.depth}.`
  }
  const today = new Map(news.flatMap(({ lines }) => lines).map((line) => [hidden(line), shortened(line)]))
  const reveal = (line: string): string =>
    today.get(line) ?? (HIDDEN.test(line) ? `(a line that is kept only as its hash, ${line})` : line)
  const [before, now] = [recorded.shown.split('\n').map(reveal), excerptOf(news, shortened)]
  return `- recorded, + now:\n${diffOf(before, now)}`
}

/** For a request that the recording has nothing to compare with. */
export function newsOf({ news }: Asked): string {
  return diffOf([], excerptOf(news, shortened))
}

function diffOf(before: string[], now: string[]): string {
  const changes = diffArrays(before, now, { maxEditLength: MAX_EDITS }) ?? [
    { removed: true, added: false, value: before },
    { removed: false, added: true, value: now },
  ]
  const lines = changes.flatMap(({ added, removed, value }) =>
    value.map((line) => `${added ? '+' : removed ? '-' : ' '} ${line}`),
  )
  const near = (index: number): string[] => lines.slice(Math.max(0, index - CONTEXT_LINES), index + CONTEXT_LINES + 1)
  const shown = lines.filter((_, index) => near(index).some((line) => !line.startsWith(' ')))
  const more = shown.length > MAX_LINES ? [`(${shown.length - MAX_LINES} more lines)`] : []
  return [...shown.slice(0, MAX_LINES), ...more].join('\n')
}

/** What changed in the instructions that a thread starts with. They do not decide which reply is played. */
export function changedInstructions(recorded: RecordedCall, { question, tools }: Asked): string[] {
  const before = recorded.tools
  if (!before) return []
  const changed = [...new Set([...Object.keys(before), ...Object.keys(tools)])].filter(
    (name) => before[name] !== tools[name],
  )
  return [
    ...(recorded.system === question.system ? [] : ['The system prompt is not the recorded one.']),
    ...(changed.length > 0 ? [`These tools are not as recorded: ${changed.join(', ')}.`] : []),
  ]
}
