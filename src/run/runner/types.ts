import type { Service } from '../../sandbox/types.ts'
import type { AgentOutput } from '../../tool/tool.ts'
import type { Ending } from '../fault-table.ts'

/** One tool on one scenario, whether it runs in a sandbox or in this process. */
export interface Runner {
  /** What is blamed when `run` rejects. */
  readonly fault: Ending
  /** Whether what a model writes would be run as commands. */
  readonly needsIsolation: boolean
  runtime(): Promise<string>
  /** Why the pair has to be skipped. It builds nothing. */
  obstacle(): Promise<string | undefined>
  /** Builds or installs, once. */
  install(): Promise<{ installKb: number; version?: string } | undefined>
  run(job: AgentJob): Promise<AgentRun>
}

export interface AgentJob {
  /** The attempt's folder. */
  dir: string
  traceDir: string
  model: { service: Service; name: string; token: string; maxTurns: number }
  services: Service[]
  stageEnv(origin: (service: Service) => string): Record<string, string>
  /** Starts the agent's clock. The signal aborts when the agent has to stop. */
  begin(): AbortSignal
  /** Stops the clock, and ends the calls that the agent left open. */
  end(): Promise<void>
}

export interface AgentRun extends AgentOutput {
  wallMs: number
  /** The memory limit in MiB, if a process was killed at it. */
  killedAtMb?: number
  /** In place of the model's closing reply. */
  answer?: string
  diskAfterKb: number
  notes: string[]
}
