#!/usr/bin/env node
import { createRequire } from 'node:module'
import type { Readable } from 'node:stream'
import { Command, CommanderError } from 'commander'
import { codeOf } from '../util/errors.ts'
import { plainText } from '../util/plain-text.ts'

const COMMANDS: Record<string, () => Promise<{ command: Command }>> = {
  run: () => import('./run.ts'),
  ask: () => import('./ask.ts'),
  build: () => import('./build.ts'),
  tools: () => import('./tools.ts'),
  scenarios: () => import('./scenarios.ts'),
  scenario: () => import('./scenario.ts'),
  report: () => import('./report.ts'),
  view: () => import('./view.ts'),
  history: () => import('./history.ts'),
  show: () => import('./show.ts'),
  pack: () => import('./pack.ts'),
  unpack: () => import('./unpack.ts'),
  baseline: () => import('./baseline.ts'),
  compare: () => import('./compare.ts'),
  export: () => import('./export.ts'),
  proxy: () => import('./proxy.ts'),
  verify: () => import('./verify.ts'),
  replay: () => import('./replay.ts'),
  record: () => import('./record.ts'),
  regrade: () => import('./regrade.ts'),
  meta: () => import('./meta.ts'),
  prompts: () => import('./prompts.ts'),
  init: () => import('./init.ts'),
  doctor: () => import('./doctor.ts'),
  clean: () => import('./clean.ts'),
}

/** `-p PROMPT`, with no command before it, is short for `ask`. */
function expand(args: string[]): string[] {
  const at = args.findIndex((arg) => arg === '-p' || arg === '--prompt')
  if (at < 0 || !args[0]?.startsWith('-')) return args
  return ['ask', ...args.toSpliced(at, 2), '--', ...args.slice(at + 1, at + 2)]
}

// When the reader goes away, as `head` does, the work still ends and the exit code still tells how.
for (const stream of [process.stdout, process.stderr]) {
  stream.on('error', (error) => {
    if (codeOf(error) !== 'EPIPE') throw error
  })
  // Vitest 5 waits until its worker's output has been read.
  stream.on('unpipe', (source: Readable) => source.resume())
}

const program = new Command('agent-lab')
  .description('Compare coding agents on the same tasks and the same model.')
  .version(createRequire(import.meta.url)('vitest-agent-lab/package.json').version)
  .addHelpText('after', '\n"agent-lab -p PROMPT" is short for "agent-lab ask PROMPT".')
  .enablePositionalOptions()
  .exitOverride()

try {
  const args = expand(process.argv.slice(2))
  const named = Object.entries(COMMANDS).find(([name]) => name === args[0])?.[1]
  for (const { command } of await Promise.all((named ? [named] : Object.values(COMMANDS)).map((load) => load()))) {
    program.addCommand(command.exitOverride())
  }
  await program.parseAsync(args, { from: 'user' })
} catch (error) {
  if (error instanceof CommanderError) {
    process.exitCode = error.exitCode === 0 ? 0 : 2
  } else if (error instanceof Error && (error.name === 'LabError' || 'syscall' in error)) {
    // By name, since the plugin throws the bundle's copy of the class.
    console.error(plainText(error.message))
    process.exitCode = 2
  } else {
    throw error
  }
}
