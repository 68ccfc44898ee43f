import { Command } from 'commander'
import type { AttemptChoice } from '../results/find-attempt.ts'
import { type ResultFlags, withResultOptions } from './result-options.ts'

export const command: Command = withResultOptions(
  new Command('unpack')
    .description('Write out the whole work tree of an attempt.')
    .argument('<tool>')
    .argument('<scenario>', 'a part of its id is enough')
    .argument('[folder]', 'a new or empty one (default: TOOL-SCENARIO)')
    .option('--run <timestamp>', 'an earlier run (default: the newest)')
    .option('--trial <n>', 'default: the first that did not pass')
    .option('--attempt <n>', 'default: the last'),
  { omit: ['tool', 'scenario', 'tag'] },
).action(async (tool: string, scenario: string, folder: string | undefined, flags: ResultFlags & AttemptChoice) => {
  const { join, resolve } = await import('node:path')
  const { loadStored } = await import('./stored.ts')
  const { selectResults } = await import('../results/select.ts')
  const { findAttempt } = await import('../results/find-attempt.ts')
  const { folderName } = await import('../results/layout.ts')
  const { unpackWork } = await import('../results/tree-unpack.ts')
  const { LabError } = await import('../util/errors.ts')
  const { plainLine } = await import('../util/plain-text.ts')

  const { results } = await loadStored(flags)
  const { result, attempt } = findAttempt(
    selectResults(results, { ...flags, tool: [tool], scenario: [scenario] }),
    flags,
  )
  if (!attempt) throw new LabError('NO_WORK', `${result.tool} never ran on ${result.scenario}: ${result.check}`)
  const dir = resolve(folder ?? `${folderName(result.tool)}-${folderName(result.scenario)}`)
  const cut = await unpackWork(join(result.dir, `attempt-${attempt.number}`), dir)
  for (const { path, reason } of cut) console.error(plainLine(`${path} was not kept: ${reason}`))
  console.log(plainLine(dir))
})
