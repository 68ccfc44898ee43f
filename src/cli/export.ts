import { join } from 'node:path'
import { Command } from 'commander'
import { LabError } from '../util/errors.ts'
import { type ResultFlags, withResultOptions } from './result-options.ts'

interface Flags extends ResultFlags {
  all?: boolean
  force?: boolean
}

export const command: Command = withResultOptions(
  new Command('export')
    .description('Write each attempt of the latest runs as an ATIF trajectory.')
    .argument('[dir]', 'where to write', 'trajectories')
    .option('--all', 'earlier runs too')
    .option('--force', 'replace files that exist'),
).action(async (dir: string, flags: Flags) => {
  const { loadStored } = await import('./stored.ts')
  const { checkOutput, writeOutput } = await import('./output-file.ts')
  const { latestRuns } = await import('../results/latest.ts')
  const { selectResults } = await import('../results/select.ts')
  const { runDirOf } = await import('../results/store.ts')
  const { plainJson } = await import('../util/plain-text.ts')
  const { attemptTranscript } = await import('../results/attempt-transcript.ts')
  const { toAtif } = await import('../../reporters/atif.ts')

  const { results } = await loadStored(flags)
  const jobs = selectResults(flags.all ? results : latestRuns(results), flags).flatMap((result) =>
    result.attempt_log.map((attempt) => ({
      result,
      attempt,
      path: join(runDirOf(dir, result), `attempt-${attempt.number}`, 'trajectory.json'),
    })),
  )
  if (jobs.length === 0)
    throw new LabError('NO_RESULTS', 'No selected case made an attempt. "agent-lab report" says why.')
  for (const { path } of jobs) checkOutput(path, flags.force)

  let written = 0
  for (const { result, attempt, path } of jobs) {
    const transcript = await attemptTranscript(result, attempt).catch((error: unknown) => {
      if (!(error instanceof LabError)) throw error
      console.error(error.message)
      process.exitCode = 1
    })
    if (!transcript) continue
    await writeOutput(path, plainJson(toAtif(result, attempt, transcript)), flags.force)
    written++
  }
  console.log(`Wrote ${written} of ${jobs.length} trajectories to ${dir}`)
})
