import { Command } from 'commander'
import { runLab } from './run-lab.ts'

export const command: Command = new Command('verify')
  .description('test the checkers: the solution and right/*.sh must pass, no work and wrong/*.sh must fail')
  .argument('[scenarios...]', 'exact names; default: all')
  .action(async (scenarios: string[]) => {
    const flags = { scenarios: scenarios.length > 0 ? scenarios : undefined }
    process.exitCode = (await runLab({ flags, mode: 'verify', vitestArgs: ['--reporter=verbose'] })).exitCode
  })
