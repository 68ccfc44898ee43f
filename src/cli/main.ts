#!/usr/bin/env node
import { Command, CommanderError } from 'commander'
import { LabError } from '../errors.ts'

const COMMANDS: Record<string, () => Promise<{ command: Command }>> = {
  run: () => import('./run.ts'),
  report: () => import('./report.ts'),
  show: () => import('./show.ts'),
  baseline: () => import('./baseline.ts'),
  compare: () => import('./compare.ts'),
  export: () => import('./export.ts'),
  proxy: () => import('./proxy.ts'),
  verify: () => import('./verify.ts'),
  replay: () => import('./replay.ts'),
  record: () => import('./record.ts'),
  regrade: () => import('./regrade.ts'),
}

const program = new Command('agent-lab').description('Compare coding agents on the same tasks and the same model.')
program.exitOverride()

try {
  const named = COMMANDS[process.argv[2] ?? '']
  for (const { command } of await Promise.all((named ? [named] : Object.values(COMMANDS)).map((load) => load()))) {
    program.addCommand(command.exitOverride())
  }
  await program.parseAsync()
} catch (error) {
  if (error instanceof CommanderError) {
    process.exitCode = error.exitCode === 0 ? 0 : 2
  } else if (error instanceof LabError) {
    console.error(error.message)
    process.exitCode = 2
  } else {
    throw error
  }
}
