import { type Command, Option } from 'commander'

/** Vitest takes any flag that it does not know in silence, so a mistyped `--budget` must never reach it. */
const PASSED_ON = {
  '-t, --testNamePattern <pattern>': 'only the cases whose names match',
  '--tagsFilter <expression>': 'only the scenarios with these tags',
  '--retry <n>': 'n + 1 attempts for each case',
  '--shard <i/n>': 'run one part of the cases',
  '--bail <n>': 'stop once n cases have failed',
  '--reporter <name>': 'such as verbose, junit or blob; may be repeated',
  '--outputFile <file>': "where Vitest's reporter writes",
}

/** Adds Vitest's everyday flags, and gives a function that returns them as Vitest's arguments once they are parsed. */
export function withVitestOptions(command: Command): () => string[] {
  const args: string[] = []
  for (const [flags, description] of Object.entries(PASSED_ON)) {
    const option = new Option(flags, description).helpGroup('Passed to Vitest, as is everything after "--":')
    command.addOption(option).on(`option:${option.name()}`, (value: string) => args.push(`${option.long}=${value}`))
  }
  return () => args
}
