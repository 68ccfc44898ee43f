import type { Result } from '../results/schema.ts'
import { type Invocation, RESULT_ARTIFACT } from '../vitest/provided.ts'
import { cliSettings, configuredOptions } from './context.ts'

export interface LabRun {
  exitCode: number
  /** Of the cases of this run, in the order of their tests. */
  results: Result[]
}

/** Runs the lab project in this process: the one in the Vitest config, or a default one where there is none. */
export async function runLab({
  vitestArgs = [],
  ...invocation
}: Invocation & { vitestArgs?: string[] }): Promise<LabRun> {
  // A bad setting is reported here, by its flag's name, not as a failure of Vitest to start.
  await cliSettings(invocation.flags)
  const { parseCLI, startVitest } = await import('vitest/node')
  const { options } = parseCLI(['vitest', 'run', '--project=lab', ...vitestArgs])
  const fallback = (await configuredOptions()) ? undefined : [(await import('../vitest/project.ts')).labProject()]
  const vitest = await startVitest(
    'test',
    [],
    { ...options, watch: false, ...(fallback && { config: false }) },
    { test: { provide: { agentLabInvocation: invocation }, ...(fallback && { projects: fallback }) } },
  )
  const tests = vitest.state.getTestModules().flatMap((module) => [...module.children.allTests()])
  const results = tests
    .flatMap((test) => test.artifacts())
    .flatMap((artifact) => (artifact.type === RESULT_ARTIFACT ? artifact.result : []))
  await vitest.close()
  return { exitCode: Number(process.exitCode ?? 0), results }
}
