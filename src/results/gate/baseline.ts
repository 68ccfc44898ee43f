import { z } from 'zod'
import { codeOf, LabError, messageOf } from '../../util/errors.ts'
import { plainJson, plainLine } from '../../util/plain-text.ts'
import { readText } from '../../util/text.ts'
import { distinct, groupBy } from '../collections.ts'
import { conditionsKey, conditionsOf, newestFirst } from '../latest.ts'
import { describeConditions } from '../leaderboard.ts'
import { resultSchema } from '../schema.ts'
import type { StoredResults } from '../store.ts'
import { parseVersioned } from '../versioned.ts'
import { describeGap, gapsOf, isDueVerdict } from './gaps.ts'
import { sampleOf, sampleSchema } from './sample.ts'

const VERSION = 1

const baselineSchema = z.strictObject({
  schema_version: z.literal(VERSION),
  ...resultSchema.pick({ suite: true, model: true, source: true, sampling: true, protocol: true, reasoning: true })
    .shape,
  /** The timestamp of the newest run in it. */
  newest_run: z.string(),
  tools: z
    .array(sampleSchema.refine(({ scenarios }) => scenarios.length > 0, 'it has no scenarios'))
    .min(1)
    .refine((all) => new Set(all.map(({ tool }) => tool)).size === all.length, 'a tool is listed twice'),
})

export type Baseline = z.output<typeof baselineSchema>

/** From the latest runs, under the conditions of the newest. It refuses gaps, which would drop out of the gate unseen. */
export function buildBaseline(stored: StoredResults): { baseline: Baseline; notes: string[] } {
  const [newest] = stored.results.filter((result) => !result.ungraded).sort(newestFirst)
  const results = stored.results.filter((result) => newest && conditionsKey(result) === conditionsKey(newest))
  const kept = results.filter(isDueVerdict)
  if (!newest || kept.length === 0) {
    throw new LabError('NO_RESULTS', 'No selected case passed or failed, so there is nothing to save.')
  }
  const byTool = [...groupBy(kept, ({ tool }) => tool)]
  const gaps = byTool.flatMap(([tool, runs]) =>
    gapsOf(tool, distinct(runs.map(({ scenario }) => scenario)), runs, stored),
  )
  if (gaps.length > 0) {
    const fix = 'Run them again, or choose others with --tool and --scenario.'
    throw new LabError(
      'INCOMPLETE',
      [`Nothing was saved, as some cases have no verdict. ${fix}`, ...gaps.map(describeGap)].join('\n'),
    )
  }
  const tools = byTool.map(([tool, runs]) => sampleOf(tool, runs))
  const left = results.length - kept.length
  return {
    baseline: { schema_version: VERSION, ...conditionsOf(newest), newest_run: newest.timestamp, tools },
    notes: [
      `Cases: ${kept.length}, of ${tools.map(({ tool }) => tool).join(', ')}. ${describeConditions(newest)}.`,
      ...(left > 0 ? [`Left out, being skipped or ungraded: ${left}.`] : []),
      ...(results.length < stored.results.length
        ? ['Runs under other conditions are left out; --model, --source and --sampling choose.']
        : []),
    ],
  }
}

/** JSON with one line for each scenario, so that a diff shows which ones moved. */
export function formatBaseline(baseline: Baseline): string {
  return plainJson(baseline).replace(/\{\n {10}"scenario":.*?\n {8}\}/gs, (entry) =>
    entry.replace(/(?<=\[)\n +|\n +(?=\])/g, '').replace(/\n +/g, ' '),
  )
}

export async function readBaseline(path: string): Promise<Baseline> {
  try {
    return parseVersioned(await readText(path), baselineSchema, VERSION)
  } catch (error) {
    const message =
      codeOf(error) === 'ENOENT'
        ? `There is no baseline at ${path}. Save one with "agent-lab baseline", or name two tools to compare.`
        : `Cannot use the baseline ${path}: ${messageOf(error)}. Restore it from version control, or save it again with "agent-lab baseline --force".`
    throw new LabError('BAD_BASELINE', plainLine(message), { cause: error })
  }
}
