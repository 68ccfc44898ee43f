import { Command } from 'commander'
import { LabError } from '../errors.ts'
import type { LabRun } from './run-lab.ts'
import { type SettingFlags, settingFlags, withSettings } from './setting-options.ts'
import { withVitestOptions } from './vitest-options.ts'

interface Flags extends SettingFlags {
  out?: string
  force?: boolean
}

export const command: Command = new Command('run')
  .description('Run tools on scenarios, and print the leaderboard.')
  .usage('[tool] [scenario] [options] [-- vitest options]')
  .argument('[tool]', 'names, comma-separated, or "all"; default: every agent')
  .argument('[scenario...]', 'names, or parts that fit one name each; default: all')
  .option('--out <file>', "write this run's results as JSON")
  .option('--force', 'replace that file if it exists')
  .addHelpText('after', '\nExit status: 0 no case failed or errored, 1 some did, 2 bad input, 130 interrupted.')
withSettings(command)
const vitestOptions = withVitestOptions(command)

command.action(async (_tool: unknown, _scenarios: unknown, options: Flags) => {
  const { checkOutput } = await import('./output-file.ts')
  const { runLab } = await import('./run-lab.ts')

  const end = process.argv.indexOf('--')
  const rest = end < 0 ? [] : process.argv.slice(end + 1)
  const operands = command.args.slice(0, command.args.length - rest.length)
  const vitestArgs = [...vitestOptions(), ...rest]
  const flags = settingFlags(options)
  if (options.out !== undefined) checkOutput(options.out, options.force)

  const run = await runLab({ flags: { ...flags, ...selectionOf(operands, flags) }, vitestArgs })
  process.exitCode = run.exitCode
  if (options.out !== undefined) await writeRun(options.out, run, flags, options.force)
})

function selectionOf([tool, ...scenarios]: string[], flags: SettingFlags): SettingFlags {
  const given = {
    ...(tool !== undefined && tool !== 'all' && { tools: tool }),
    ...(scenarios.length > 0 && { scenarios: scenarios.join(',') }),
  }
  const twice = Object.keys(given).find((key) => key in flags)
  if (twice) throw new LabError('BAD_FLAG', `The ${twice} are given both as an argument and with --${twice}. Drop one.`)
  return given
}

async function writeRun(file: string, { results }: LabRun, flags: SettingFlags, force?: boolean): Promise<void> {
  const { cliSettings } = await import('./context.ts')
  const { writeOutput } = await import('./output-file.ts')
  const { plainJson } = await import('../results/plain-text.ts')
  const { SCHEMA_VERSION } = await import('../results/schema.ts')
  const { runDirOf } = await import('../results/store.ts')

  if (results.length === 0) return console.error(`No case ended, so ${file} was not written.`)
  const { data } = await cliSettings(flags)
  const stored = results.map((result) => ({ ...result, dir: runDirOf(data, result) }))
  await writeOutput(file, plainJson({ schema_version: SCHEMA_VERSION, results: stored }), force)
  console.error(`Wrote ${file}`)
}
