import type { Settings } from '../../settings/settings.ts'
import { manifestSchema } from '../../tool/manifest.ts'
import type { Tool } from '../../tool/tool.ts'
import type { Task } from './types.ts'

const WITHOUT = '-without-mcp'

/** The agent behind a row that runs it with the task's servers withheld; undefined for any other row. */
export function withheldFrom(row: string): string | undefined {
  return row.endsWith(WITHOUT) ? row.slice(0, -WITHOUT.length) : undefined
}

/** The built-in runner, named for the task's type, then each agent that was named, with and without the servers. */
export function rowsOf(task: Task, selected: Tool[], { tools: named }: Settings): Tool[] {
  // Controls act on a work tree, which a task does not have.
  const agents = selected.filter(
    ({ name, manifest }) => named && task.type === 'harness' && name !== task.type && !manifest.control,
  )
  const compared = task.servers.length > 0
  return [
    builtIn(task),
    ...agents.flatMap((agent) =>
      compared && agent.manifest.mcp ? [agent, { ...agent, name: agent.name + WITHOUT }] : [agent],
    ),
  ]
}

export function obstacleOf(task: Task, { name, manifest }: Tool): string | undefined {
  if (task.servers.length > 0 && !manifest.mcp) return `${name} cannot attach MCP servers: its tool.json lacks "mcp".`
  return undefined
}

function builtIn(task: Task): Tool {
  return {
    name: task.type,
    manifest: manifestSchema.parse({ mcp: true, continues: true, control: task.type === 'direct' }),
    dirs: [],
    async driver(context) {
      const { runDirect, runLoop } = await import('./drivers.ts')
      return task.type === 'direct' ? runDirect(task, context) : runLoop(task, context)
    },
  }
}
