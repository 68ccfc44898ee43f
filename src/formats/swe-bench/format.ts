import type { TaskFormat } from '../../scenario/task-set.ts'

export const sweBench: TaskFormat = {
  name: 'swe-bench',
  expects: "SWE-bench's rows as JSON Lines or Parquet",
  open: async (location, settings) => (await import('./set.ts')).openRows(location, settings),
}
