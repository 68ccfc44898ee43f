import type { Script } from '../proxy/scripted/script.ts'
import type { Budget } from '../proxy/types.ts'
import type { Findings } from '../results/schema.ts'
import type { Sandbox, Service } from '../sandbox/types.ts'
import type { Settings } from '../settings/settings.ts'
import type { Tool } from '../tool/tool.ts'
import type { Attempt, Checker, ScenarioLimits, ScenarioOptions } from './types.ts'

/** What a scenario runs outside the sandbox for one attempt: web fixtures, MCP servers, a fixture API. */
export interface Stage {
  services: Service[]
  /** Variables for the agent, given where it reaches each service. */
  env(origin: (service: Service) => string): Record<string, string>
  /**
   * Called once, after the agent has stopped and the proxy's records are complete. It stops everything and writes its
   * own records to the trace. A throw makes the attempt `errored`.
   */
  close(): Promise<Findings | undefined>
}

/** A throw makes the attempt `errored`, with its message as the cause. */
export type StageOpener = (context: {
  tool: Tool
  traceDir: string
  settings: Settings
  signal: AbortSignal
}) => Promise<Stage>

/** What the built-in kinds of scenario need beyond the attempt. */
export interface GradingContext {
  settings: Settings
  budget?: Budget
  /** A fresh sandbox on the base image. */
  startSandbox(): Promise<Sandbox>
  /** The stored work tree. */
  workDir: string
  /** Stored with the verdict, whether the checker then passes or throws. */
  report(findings: Findings): void
}

/** It must work from the stored attempt alone, since a regrade calls it with nothing running. */
export type Grader = (attempt: Attempt, context: GradingContext) => ReturnType<Checker>

/** A column of the matrix, whatever kind of file it came from. */
export interface Scenario {
  id: string
  /** The folder or file that defines it. Its contents are fingerprinted. */
  path: string
  description: string
  tags: string[]
  prompts: string[]
  needs: string[]
  network: boolean
  approvals: number
  limits: ScenarioLimits
  /** In place of `LAB_MODEL`. */
  model?: string
  script: Script
  /** The bash script that the `reference` control runs. */
  solution?: string
  /** Lays the starting tree out in an empty folder. */
  populate(dir: string, startSandbox: () => Promise<Sandbox>): Promise<void>
  stages: StageOpener[]
  /** Its own rows, given the selected tools. Default: those. */
  rows?(selected: Tool[], settings: Settings): Tool[]
  /** Why a row has to be skipped. */
  obstacle?(tool: Tool, settings: Settings): string | undefined
  /** A row that is there to be measured: when it fails, its result says so but its test passes. */
  mayFail?(tool: Tool): boolean
  /** A checker, or a hand-written `describe.each(tools)` suite. */
  grading: { check: Grader } | { suite: (tools: string[]) => void }
  /** Why it could not be loaded. Its cases are errored. */
  problem?: string
}

/** The default export of a `scenario.ts`. */
export interface ScenarioDefinition {
  options: ScenarioOptions
  grading: Scenario['grading']
  /** Lets a kind of scenario add to what the folder gives. */
  extend?(scenario: Scenario): Scenario
}
