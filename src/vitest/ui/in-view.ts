import type { RunnerTask, RunnerTestCase } from 'vitest'
import * as z from 'zod'
import type { Board } from './board.ts'

const ticked = z.boolean().default(false)
const filterSchema = z.object({ search: z.string(), failed: ticked, success: ticked, skipped: ticked, slow: ticked })

/**
 * The cases that a page's search and ticks leave in view, by the JSON that `page.js` sends with "Rerun filtered". When
 * that cannot be told, the reason.
 */
export function casesInView(sent: unknown, board: Board, slowMs: number): RunnerTestCase[] | string {
  const filter = typeof sent === 'string' ? filterSchema.safeParse(JSON.parse(sent)).data : undefined
  if (!filter) return 'This page does not say which cases are in view.'
  const { search, failed, success, skipped, slow } = filter
  const tag = /^tag:\s*(.*?)\s*$/.exec(search)?.[1]
  if (tag && /[\s()&|!*]/.test(tag)) return 'The lab can rerun the cases of one tag, but not those of an expression.'

  const isNamed = (task?: RunnerTask): boolean =>
    task !== undefined && (task.name.toLowerCase().includes(search.toLowerCase()) || isNamed(task.suite))
  const hasStatus = (test: RunnerTestCase): boolean => {
    const { state, duration = 0 } = board.shown(test).result ?? {}
    const ticks = [
      failed && state === 'fail',
      success && state === 'pass',
      skipped && state === 'skip',
      slow && duration > slowMs,
    ]
    return !(failed || success || skipped || slow) || ticks.includes(true)
  }
  const found = board.tests.filter((test) => (tag ? test.tags?.includes(tag) : isNamed(test)) && hasStatus(test))
  return found.length > 0 ? found : 'No scenario, tool or case matches the filter.'
}
