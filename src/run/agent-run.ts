import type { Service } from '../sandbox/types.ts'
import type { Pair, Sweep } from './sweep.ts'

/** What running an agent takes, in a sandbox or in this process. */
export interface AgentJob extends Pair {
  sweep: Sweep
  startDir: string
  workDir: string
  traceDir: string
  model: { service: Service; name: string; token: string; maxTurns: number }
  services: Service[]
  stageEnv(origin: (service: Service) => string): Record<string, string>
  /** Starts the agent's clock. The signal aborts when the agent has to stop. */
  begin(): AbortSignal
  /** Stops the clock, and ends the calls that the agent left open. */
  end(): Promise<void>
}

export interface AgentRun {
  exitCode: number
  wallMs: number
  outOfMemory: boolean
  stdout: string
  stderr: string
  timeReport?: string
  maxRssKb?: number
  /** In place of the model's closing reply. */
  answer?: string
  diskAfterKb: number
  notes: string[]
}
