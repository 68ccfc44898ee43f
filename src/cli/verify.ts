import { Command } from 'commander'
import { runLab } from './run-lab.ts'
import { settingFlags, withSettings } from './setting-options.ts'

export const command: Command = withSettings(new Command('verify'), [
  'root',
  'suite',
  'runtime',
  'concurrency',
  'allow',
  'review',
  'transport',
])
  .description('test the checkers: the solution and right/*.sh must pass, no work and wrong/*.sh must fail')
  .argument('[scenarios...]', 'default: all')
  .action(async (scenarios: string[], options: object) => {
    const flags = { ...settingFlags(options), scenarios: scenarios.length > 0 ? scenarios : undefined }
    process.exitCode = (await runLab({ flags, mode: 'verify', vitestArgs: ['--reporter=verbose'] })).exitCode
  })
