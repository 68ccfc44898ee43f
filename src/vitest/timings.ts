import { readFile } from 'node:fs/promises'
import { join } from 'node:path'
import { z } from 'zod'
import { suiteDirOf } from '../results/layout.ts'
import type { Result } from '../results/schema.ts'
import type { Settings } from '../settings/settings.ts'
import { writeAtomically } from '../util/write-atomically.ts'
import type { Block } from './plan.ts'

/** Milliseconds that each pair last took. It only orders cases, so a missing or damaged file counts as empty. */
export type Timings = Record<string, number>

const fileOf = ({ data, suite }: Settings): string => join(suiteDirOf(data, suite), 'timings.json')
const keyOf = (tool: string, scenario: string): string => `${tool}/${scenario}`

export function readTimings(settings: Settings): Promise<Timings> {
  return readFile(fileOf(settings), 'utf8')
    .then((text) => z.record(z.string(), z.number()).parse(JSON.parse(text)))
    .catch(() => ({}))
}

export async function saveTimings(settings: Settings, results: readonly Result[]): Promise<void> {
  const graded = results.filter(({ attempts }) => attempts > 0)
  if (graded.length === 0) return
  const latest = Object.fromEntries(
    graded.map(({ tool, scenario, totals }) => [keyOf(tool, scenario), totals.duration_ms]),
  )
  await writeAtomically(fileOf(settings), JSON.stringify({ ...(await readTimings(settings)), ...latest })).catch(
    () => undefined,
  )
}

/**
 * Vitest starts tests in the order in which they were registered, so blocks are split by tool, sorted, and joined again
 * where they can be. A pair that was never timed may be long, and goes first. A hand-written suite stays in one piece.
 */
export function longestFirst(blocks: Block[], timings: Timings): Block[] {
  const pieces = blocks.flatMap((block) => {
    const groups = 'suite' in block.scenario.grading ? [block.tools] : block.tools.map((tool) => [tool])
    return groups.map((tools) => {
      const ms = Math.max(...tools.map(({ name }) => timings[keyOf(name, block.scenario.id)] ?? Number.MAX_VALUE))
      return { block, tools, ms }
    })
  })
  const joined: typeof pieces = []
  for (const piece of pieces.sort((a, b) => b.ms - a.ms)) {
    const last = joined.at(-1)
    if (last?.block === piece.block) last.tools = [...last.tools, ...piece.tools]
    else joined.push(piece)
  }
  return joined.map(({ block, tools }) => ({ ...block, tools }))
}
