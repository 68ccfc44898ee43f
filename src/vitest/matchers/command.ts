import { brief } from '../../scenario/check-failure.ts'
import type { Attempt, RunOptions } from '../../scenario/types.ts'
import { type ExpectedLines, type ExpectedText, textDifference } from './difference.ts'
import { type Match, match } from './match.ts'

const SUBJECT_LENGTH = 80
const REASON_LENGTH = 150
const OUTPUT_LENGTH = 4000

export interface CommandExpectation extends RunOptions {
  /** The whole text, a pattern, or the lines that are not blank. */
  stdout?: ExpectedText | ExpectedLines
  /** Default: 0. */
  exitCode?: number
  /** What a failure calls the command. Default: its first line. */
  title?: string
}

export async function toPassCommand(
  attempt: Attempt,
  command: string,
  { stdout, exitCode = 0, title, ...options }: CommandExpectation = {},
): Promise<Match> {
  const subject = title ?? `\`${command.trim().split('\n', 1).join().slice(0, SUBJECT_LENGTH)}\``
  const result = await attempt.run(command, options)
  if (result.exitCode !== exitCode) {
    const output = (result.stderr.trim() || result.stdout.trim()).slice(-OUTPUT_LENGTH)
    const ending = output.length > REASON_LENGTH ? `…${output.slice(-REASON_LENGTH)}` : output
    const expected = `exit code ${exitCode}`
    return match(false, {
      subject,
      expected,
      received: output ? `${result.exitCode} after ${brief(ending)}` : String(result.exitCode),
      values: { expected, actual: `exit code ${result.exitCode}\n${output}` },
    })
  }
  const difference = stdout === undefined ? undefined : textDifference(subject, result.stdout, stdout)
  if (difference) return match(false, difference)
  return match(true, { subject, expected: 'it not to pass', received: `exit code ${exitCode}` })
}
