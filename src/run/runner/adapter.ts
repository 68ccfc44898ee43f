import { rm } from 'node:fs/promises'
import { join } from 'node:path'
import type { Area, CommandResult, CopiedTree, Sandbox } from '../../sandbox/types.ts'
import type { Scenario } from '../../scenario/scenario.ts'
import { localizeWeb } from '../../scenario/web-stage.ts'
import { installableOf, type Tool } from '../../tool/tool.ts'
import type { Workspace } from '../workspace.ts'
import { ADAPTER_TRACE } from './adapter-trace.ts'
import type { AgentJob, AgentRun, Runner } from './types.ts'

/** Some agents run their commands in a login shell, where `/etc/profile` would take Go and the like off the PATH. */
const START_ADAPTER = String.raw`for file in .profile .zprofile; do printf '\nPATH=%q:$PATH\n' "$PATH" >>~/$file; done
exec bash "$LAB_TOOL/adapter.sh"`

/** Runs a tool's `adapter.sh` in a fresh sandbox. */
export function adapterRunner(tool: Tool, workspace: Workspace): Runner {
  return {
    fault: 'sandbox',
    needsIsolation: !tool.manifest.control,
    runtime: async () => (await workspace.runtime()).name,
    obstacle: async () =>
      mismatch(tool, workspace) ?? (await workspace.runtime()).obstacle(installableOf(tool), workspace.scenario.needs),
    install: () => workspace.environment(tool),
    run: (job) => runAdapter(tool, workspace, job),
  }
}

function mismatch({ manifest, name }: Tool, { scenario, settings }: Workspace): string | undefined {
  if (manifest.unverified && !settings.tools?.includes(name)) {
    return `${name} is unverified, so it runs only when LAB_TOOLS names it. ${manifest.unverified}`
  }
  if (manifest.solution && scenario.solution === undefined)
    return `${scenario.id} has no solution.sh for ${name} to run.`
  if (scenario.prompts.length > 1 && !manifest.continues && !manifest.control) {
    return `${name} cannot continue a conversation, and ${scenario.id} has ${scenario.prompts.length} prompts.`
  }
  return undefined
}

async function runAdapter(tool: Tool, workspace: Workspace, job: AgentJob): Promise<AgentRun> {
  const { scenario, settings } = workspace
  const { model } = job
  await using sandbox = await (await workspace.environment(tool)).start({
    services: [model.service, ...job.services],
    network: scenario.network,
    root: tool.root,
    resources: { memoryMb: settings.memoryMb },
  })
  const env: Record<string, string> = {
    ...tool.manifest.env,
    ...job.stageEnv((service) => sandbox.origin(service)),
    LAB_BASE_URL: `${sandbox.origin(model.service)}/v1`,
    LAB_MODEL: model.name,
    LAB_MAX_TURNS: String(model.maxTurns),
    ...(settings.contextWindow && { LAB_CONTEXT_WINDOW: String(settings.contextWindow) }),
    LAB_API_KEY: model.token,
    OPENCODE_API_KEY: model.token,
  }
  const localize = (text: string): string => localizeWeb(text, env.LAB_WEB_URL)
  await Promise.all([
    sandbox.copyIn((await workspace.startTree()).dir, 'work'),
    installTool(sandbox, tool, scenario, localize),
  ])

  const results: CommandResult[] = []
  const signal = job.begin()
  for (const [index, prompt] of scenario.prompts.entries()) {
    await sandbox.writeFiles('scenario', { 'prompt.txt': localize(prompt) })
    const argv = ['bash', '-c', START_ADAPTER]
    const result = await sandbox.exec({
      argv,
      env: { ...env, LAB_PROMPT_INDEX: String(index + 1) },
      signal,
      measure: true,
    })
    results.push(result)
    if (result.exitCode !== 0 || signal.aborted) break
  }
  await job.end()

  const adapterTrace = join(job.traceDir, ADAPTER_TRACE)
  const work = await copyWhole(sandbox, 'work', join(job.dir, 'work'))
  const trace = await copyWhole(sandbox, 'trace', adapterTrace)
  const run = {
    ...combine(results),
    killedAtMb: results.some(({ outOfMemory }) => outOfMemory) ? settings.memoryMb : undefined,
    diskAfterKb: work.kb,
    notes: [...omissions('work', work), ...omissions('trace', trace)],
  }
  return { ...run, ...(await tool.readReport?.(adapterTrace, run)) }
}

/** A part of a tree would pass for the whole, and may be what filled the disk. */
function copyWhole(sandbox: Sandbox, area: Area, dir: string): Promise<CopiedTree> {
  return sandbox.copyOut(area, dir).catch(async (error: unknown) => {
    await rm(dir, { recursive: true, force: true })
    throw error
  })
}

async function installTool(
  sandbox: Sandbox,
  tool: Tool,
  scenario: Scenario,
  localize: (text: string) => string,
): Promise<void> {
  for (const dir of tool.dirs) await sandbox.copyIn(dir, 'tool')
  const files = Object.entries(tool.files ?? {}).map(([name, text]) => [
    name,
    tool.manifest.control ? localize(text) : text,
  ])
  await Promise.all([
    sandbox.writeFiles('tool', Object.fromEntries(files)),
    sandbox.writeFiles('scenario', {
      approvals: `${scenario.approvals}\n`,
      ...(tool.manifest.solution && { 'solution.sh': localize(scenario.solution ?? '') }),
    }),
  ])
}

function combine(results: CommandResult[]): Omit<AgentRun, 'diskAfterKb' | 'notes'> {
  const peaks = results.flatMap(({ maxRssKb }) => maxRssKb ?? [])
  return {
    exitCode: results.at(-1)?.exitCode ?? -1,
    wallMs: results.reduce((sum, { wallMs }) => sum + wallMs, 0),
    stdout: results.map(({ stdout }) => stdout.bytes.toString()).join(''),
    stderr: results.map(({ stderr }) => stderr.bytes.toString()).join(''),
    timeReport: results.map(({ timeReport }) => timeReport ?? '').join(''),
    maxRssKb: peaks.length > 0 ? Math.max(...peaks) : undefined,
  }
}

function omissions(area: string, { omitted }: CopiedTree): string[] {
  const shown = omitted.slice(0, 5).map(({ path, reason }) => `${area}/${path} was not kept: ${reason}`)
  return omitted.length > shown.length ? [...shown, `More of ${area}/ was not kept.`] : shown
}
