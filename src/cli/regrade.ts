import { Command } from 'commander'
import { runLab } from './run-lab.ts'

export const command: Command = new Command('regrade')
  .description("apply today's checkers to the stored work trees, keeping the earlier verdicts")
  .argument('[tool]', 'exact names, comma-separated; default: all')
  .argument('[scenario]', 'names, or parts that fit one name each, comma-separated; default: all')
  .option('--suite <name>', 'the results of this suite')
  .action(async (tools: string | undefined, scenarios: string | undefined, { suite }: { suite?: string }) => {
    process.exitCode = (await runLab({ flags: { tools, scenarios, suite }, mode: 'regrade' })).exitCode
  })
