import { basename } from 'node:path'
import type { Task, TaskLocation, TaskSet } from '../../scenario/task-set.ts'
import type { Settings } from '../../settings/settings.ts'
import { listFolder } from '../../util/folder.ts'
import { noScript, readRow } from './row.ts'
import { instanceScenario } from './scenario.ts'
import { readTable } from './table.ts'

/** A file of rows, or a folder of such files. */
export async function openRows(location: TaskLocation, settings: Settings): Promise<TaskSet | undefined> {
  const files = location.isFolder
    ? (await listFolder(location.path)).filter(({ name, isFolder }) => !isFolder && /\.(jsonl?|parquet)$/i.test(name))
    : [location]
  const tasks: Task[][] = []
  for (const { path } of files) {
    const lines = await readTable(path)
    if (!lines) continue
    if (!lines.some(({ hasScript }) => hasScript)) throw noScript(path)
    tasks.push(
      lines.map(({ id, where, fields }) => ({
        id: typeof id === 'string' && id.trim() ? id : basename(where),
        path,
        load: async () => instanceScenario(readRow(await fields(), where), path, settings),
      })),
    )
  }
  return tasks.length > 0 ? { tasks: tasks.flat() } : undefined
}
