import { randomBytes } from 'node:crypto'
import { mkdir, writeFile } from 'node:fs/promises'
import { join } from 'node:path'
import { startProxy } from '../proxy/proxy.ts'
import type { Script } from '../proxy/scripted/script.ts'
import { scrubText } from '../proxy/scrub.ts'
import type { ProxySummary } from '../proxy/types.ts'
import type { CaseInfo, Findings } from '../results/schema.ts'
import type { Stage } from '../scenario/scenario.ts'
import { localizeScript } from '../scenario/web-stage.ts'
import { toolNamesOf } from '../tool/tool.ts'
import { PROMPTS_FILE } from '../trace/read.ts'
import { codeOf, messageOf } from '../util/errors.ts'
import type { AgentJob, AgentRun } from './agent-run.ts'
import type { End, Ending } from './fault-table.ts'
import { modelOptions } from './model.ts'
import type { Replay } from './replay.ts'
import { runAdapter } from './run-adapter.ts'
import { StopWatch } from './stop-watch.ts'
import type { Pair, Sweep } from './sweep.ts'

const MODEL_PORT = 8080

/** An attempt up to the point where the agent has stopped and its work is on disk. */
export interface Execution {
  end: End
  run?: AgentRun
  findings: Findings
  startedAt?: number
  waitMs: number
  brokenStream?: string
}

/** Blames the disk or the sandbox where the error says so, and otherwise the step that threw. */
export function endOf(error: unknown, step: Ending): End {
  const code = codeOf(error)
  if (code === 'ENOSPC' || code === 'EDQUOT') {
    return { ending: 'storage', cause: `The disk is full. Free some space, or move LAB_DATA. (${messageOf(error)})` }
  }
  return { ending: code === 'SANDBOX_LOST' ? 'sandbox' : step, cause: messageOf(error) }
}

/** Never rejects: a fault becomes the execution's `end`, and whatever was started is stopped. */
export async function execute(
  sweep: Sweep,
  pair: Pair,
  limits: CaseInfo['limits'],
  dir: string,
  cancel: AbortSignal,
  replay?: Replay,
): Promise<Execution> {
  const { scenario, tool } = pair
  const { settings, budget } = sweep
  const traceDir = join(dir, 'trace')
  const workDir = join(dir, 'work')
  const execution: Execution = { end: { ending: 'completed' }, findings: {}, waitMs: 0 }
  const stages: Stage[] = []
  let fault: End | undefined
  let step: Ending = 'setup'
  try {
    await Promise.all([mkdir(traceDir, { recursive: true }), mkdir(workDir, { recursive: true })])
    await writeFile(join(traceDir, PROMPTS_FILE), scrubText(`${scenario.prompts.join('\n\n')}\n`, settings.secrets))
    await replay?.prepare(traceDir)
    const start = await sweep.startTree(scenario)
    if (!tool.driver) await sweep.environment(tool)

    step = 'service'
    for (const open of scenario.stages) stages.push(await open({ tool, traceDir, settings, signal: cancel }))

    step = 'setup'
    // The web origin is only known once the sandbox runs, which is still before the model's first call.
    let webOrigin: string | undefined
    const script = (): Script => localizeScript(scenario.script, webOrigin)
    const { options } = await modelOptions(settings, {
      model: replay?.model ?? scenario.model,
      replay: replay?.source,
      script,
      names: toolNamesOf(tool),
      budget,
    })
    const token = `lab-${randomBytes(16).toString('hex')}`
    await using proxy = await startProxy({
      ...options,
      traceDir,
      token,
      limits: { maxTurns: limits.max_turns, maxTokens: limits.max_tokens, maxCostUsd: limits.max_cost_usd },
      expectsTools: tool.manifest.shellTools.length > 0,
    })
    const watch = new StopWatch(proxy, limits.timeout_s, cancel)
    const job: AgentJob = {
      ...pair,
      sweep,
      startDir: start.dir,
      workDir,
      traceDir,
      model: {
        service: { port: MODEL_PORT, accept: (connection) => proxy.accept(connection) },
        name: options.model,
        token,
        maxTurns: limits.max_turns,
      },
      services: stages.flatMap(({ services }) => services),
      stageEnv(origin) {
        const env: Record<string, string> = Object.assign({}, ...stages.map((stage) => stage.env(origin)))
        webOrigin = env.LAB_WEB_URL
        return env
      },
      begin: () => watch.begin(),
      async end() {
        watch.end()
        execution.waitMs = Math.round(proxy.waitedMs())
        await proxy.close()
      },
    }

    step = tool.driver ? 'service' : 'sandbox'
    try {
      execution.run = tool.driver
        ? await (await import('./run-driver.ts')).runDriver(job, tool.driver)
        : await runAdapter(job)
    } finally {
      watch.end()
      execution.startedAt = watch.startedAt
    }
    const summary = await proxy.close()
    execution.brokenStream = summary.brokenStream
    execution.end = watch.stoppedBy ?? naturalEnd(execution.run, summary, settings.memoryMb)
    if (replay) execution.end = replay.endAfter(execution.end)
  } catch (error) {
    fault = endOf(error, step)
  }

  for (const stage of stages) {
    try {
      Object.assign(execution.findings, await stage.close())
    } catch (error) {
      fault ??= endOf(error, 'service')
    }
  }
  if (fault) execution.end = cancel.aborted ? { ending: 'cancelled', cause: 'The run was interrupted.' } : fault
  return execution
}

function naturalEnd({ exitCode, outOfMemory }: AgentRun, { halt }: ProxySummary, memoryMb: number): End {
  if (halt) return { ending: halt.kind, cause: halt.message }
  if (outOfMemory)
    return { ending: 'memory', cause: `A process was killed at the memory limit of ${memoryMb} MiB (LAB_MEMORY_MB).` }
  return exitCode === 0 ? { ending: 'completed' } : { ending: 'crashed', cause: `The tool exited with ${exitCode}.` }
}
