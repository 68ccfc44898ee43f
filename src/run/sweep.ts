import { randomBytes } from 'node:crypto'
import { rm } from 'node:fs/promises'
import pMap from 'p-map'
import type { Recording } from '../proxy/recorded/recording.ts'
import type { Budget } from '../proxy/types.ts'
import { openRuntime } from '../sandbox/runtime.ts'
import type { Runtime } from '../sandbox/types.ts'
import type { Scenario } from '../scenario/scenario.ts'
import type { Settings } from '../settings/settings.ts'
import { installableOf, type Tool } from '../tool/tool.ts'
import { LabError } from '../util/errors.ts'
import { memoize, once } from '../util/memoize.ts'
import type { End } from './fault-table.ts'
import { budgetOf } from './model.ts'
import { Refusals } from './refusals.ts'
import { requirePrice } from './require-price.ts'
import { runnerFor } from './runner/runner-for.ts'
import type { Runner } from './runner/types.ts'
import { createSweepFolder } from './sweep-folder.ts'
import { Workspace } from './workspace.ts'

export interface Pair {
  scenario: Scenario
  tool: Tool
}

/** One of a pair's cases. */
export interface Trial extends Pair {
  /** The scenario's id, with a suffix for the later cases of a hand-written suite. */
  id: string
  trial: number
}

/** What the cases of one run share: the runtime, what was built, the starting trees and the budget. */
export class Sweep {
  readonly id = `${new Date().toISOString().replace(/[-:]|\.\d+/g, '')}-${randomBytes(3).toString('hex')}`
  readonly settings: Settings
  readonly budget: Budget | undefined
  /** Set once a fault has made further cases pointless. */
  stoppedBy?: End
  readonly refusals = new Refusals()
  readonly runtime: () => Promise<Runtime>
  /** Prints a line for the user. */
  readonly say: (line: string) => void
  #scratch?: Promise<string>

  constructor(settings: Settings, onProgress?: (line: string) => void) {
    this.settings = settings
    this.budget = budgetOf(settings)
    this.say = onProgress ?? (() => {})
    const { runtime, buildNetwork, cache: cacheDir } = settings
    const open = once(() => openRuntime({ runtime, buildNetwork, cacheDir, onProgress }))
    // It waits for version managers to name their programs, which can go on while the scenarios load.
    if (runtime === 'local') open().catch(() => {})
    this.runtime = once(async () => {
      await this.#folder()
      return open()
    })
  }

  readonly #prepareTool = memoize(async (tool?: Tool) => (await this.runtime()).prepare(tool && installableOf(tool)))

  readonly workspace: (scenario: Scenario) => Workspace = memoize(
    (scenario: Scenario) =>
      new Workspace(scenario, {
        settings: this.settings,
        runtime: this.runtime,
        prepareTool: this.#prepareTool,
        scratch: () => this.#folder(),
      }),
  )

  runner({ scenario, tool }: Pair): Runner {
    return runnerFor(tool, this.workspace(scenario))
  }

  /** With `resume`: looks up the stored verdict of a case. */
  readonly finished = once(async () =>
    this.settings.resume ? (await import('./resume.ts')).finishedCases(this.settings) : undefined,
  )

  readonly #recordings = memoize(async (dir: string) =>
    (await import('./recordings.ts')).recordingsIn(dir, this.settings.suite),
  )

  /** In a replay: what loads the case's recording, if it has one. */
  async recording({ tool, id, trial }: Trial): Promise<(() => Promise<Recording>) | undefined> {
    const { source, suite } = this.settings
    if (source.kind !== 'recorded') return undefined
    return (await this.#recordings(source.dir)).find({ tool: tool.name, scenario: id, suite, trial })
  }

  /** Why a pair has to be skipped. */
  async obstacle(pair: Pair): Promise<string | undefined> {
    const { scenario, tool } = pair
    if (scenario.problem || tool.problem) return undefined
    return scenario.obstacle?.(tool, this.settings) ?? this.runner(pair).obstacle()
  }

  /** Refuses settings that cannot be kept to, then builds what the pairs need. A failed build errors its own cases. */
  async boot(cases: readonly Trial[]): Promise<void> {
    if (cases.length > 0) for (const warning of this.settings.warnings) this.say(`Warning: ${warning}`)
    const pairs = await this.#playable(cases)
    const sound = pairs.filter(({ scenario, tool }) => !scenario.problem && !tool.problem)
    const scenarios = [...new Set(sound.map((pair) => pair.scenario))]
    for (const warning of new Set(scenarios.flatMap((each) => each.warnings ?? []))) this.say(`Warning: ${warning}`)
    for (const scenario of scenarios) await requirePrice(scenario, this.settings)
    const runners: Runner[] = []
    for (const pair of sound) if (!(await this.obstacle(pair))) runners.push(this.runner(pair))
    const { source, concurrency } = this.settings
    if (source.kind !== 'scripted' && runners.some(({ needsIsolation }) => needsIsolation))
      await this.requireIsolation()
    await pMap(runners, (runner) => runner.install().catch(() => undefined), { concurrency })
  }

  /** Call it before running what a real model wrote. */
  async requireIsolation(): Promise<void> {
    if (this.settings.runtime === 'local' || (await this.runtime()).name !== 'local') return
    throw new LabError(
      'NO_ISOLATION',
      'No container engine answers, and without one a real model would run commands on this machine as you. Start Docker or Podman, or accept that with LAB_RUNTIME=local.',
    )
  }

  async close(): Promise<void> {
    if (this.#scratch) await rm(await this.#scratch, { recursive: true, force: true })
  }

  #folder(): Promise<string> {
    this.#scratch ??= createSweepFolder(this.settings)
    return this.#scratch
  }

  async #playable(cases: readonly Trial[]): Promise<readonly Trial[]> {
    const { source } = this.settings
    if (source.kind !== 'recorded' || cases.length === 0) return cases
    const found = await Promise.all(cases.map((each) => this.recording(each)))
    if (!found.some(Boolean)) throw (await import('./recordings.ts')).noRecordings(source.dir)
    return cases.filter((_, index) => found[index])
  }
}
