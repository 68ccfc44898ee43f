import { createHash } from 'node:crypto'
import { writeFile } from 'node:fs/promises'
import { join } from 'node:path'
import { mcpFindings } from '../../mcp/findings.ts'
import type { Findings } from '../../results/schema.ts'
import type { StageOpener } from '../../scenario/scenario.ts'
import type { ModelSetting } from '../../settings/models.ts'
import { readRows } from '../../trace/read.ts'
import { withheldFrom } from './rows.ts'
import type { HarnessTask, Task } from './types.ts'

/** `task.jsonl`: what a grader has to know of the attempt, though a regrade may run under other settings. */
export interface TaskRow {
  source: ModelSetting['kind']
  reached_model?: boolean
}

export async function readTaskRow(traceDir: string): Promise<TaskRow | undefined> {
  return (await readRows<TaskRow>(join(traceDir, 'task.jsonl')))[0]
}

/** Runs a task's servers for one attempt. */
export function taskStage(task: Task, secrets: readonly string[]): StageOpener {
  return async ({ tool, traceDir, settings, signal }) => {
    const agent = withheldFrom(tool.name)
    const servers = agent ? [] : task.servers
    const options = { servers, traceDir, secrets: [...secrets, ...settings.secrets], signal }
    // Loaded here, so that the first task's time does not include it.
    if (tool.name === task.type) await import('./drivers.ts')
    const gateway = servers.length > 0 ? await (await import('../../mcp/gateway.ts')).openGateway(options) : undefined
    return {
      services: gateway ? [gateway.service] : [],
      env: (origin) => gateway?.env(origin(gateway.service)) ?? {},
      async close() {
        await gateway?.close()
        const mcp = await mcpFindings(traceDir)
        const findings: Findings =
          task.type === 'direct'
            ? { mcp: mcp && { servers: mcp.servers, calls: mcp.calls } }
            : { mcp, mcp_pair: { agent: agent ?? tool.name, question: questionOf(task) } }
        const row: TaskRow = { source: settings.source.kind, reached_model: findings.mcp?.reached_model }
        await writeFile(join(traceDir, 'task.jsonl'), `${JSON.stringify(row)}\n`)
        return findings
      },
    }
  }
}

/** The same for tasks that ask and grade alike, whatever their servers. */
function questionOf({ systemPrompt, prompts, evaluator, timeoutSeconds }: HarnessTask): string {
  return createHash('sha256')
    .update(JSON.stringify([systemPrompt, prompts, evaluator, timeoutSeconds]))
    .digest('hex')
    .slice(0, 16)
}
