import { randomBytes } from 'node:crypto'
import { mkdtemp, rm } from 'node:fs/promises'
import { join } from 'node:path'
import pMap from 'p-map'
import type { Recording } from '../proxy/recorded/recording.ts'
import type { Budget } from '../proxy/types.ts'
import { openRuntime } from '../sandbox/runtime.ts'
import type { Environment, Runtime, Sandbox } from '../sandbox/types.ts'
import type { Scenario } from '../scenario/scenario.ts'
import type { Settings } from '../settings/settings.ts'
import { installableOf, type Tool } from '../tool/tool.ts'
import { LabError } from '../util/errors.ts'
import { memoize, once } from '../util/memoize.ts'
import type { End } from './fault-table.ts'
import { budgetOf, modelOf, NO_MODEL, pricingOf } from './model.ts'
import { createSweepFolder } from './sweep-folder.ts'
import { treeKb } from './tree-size.ts'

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

export interface StartTree {
  dir: string
  kb: number
}

/** What the cases of one run share: the runtime, what was built, the starting trees and the budget. */
export class Sweep {
  readonly id = `${new Date().toISOString().replace(/[-:]|\.\d+/g, '')}-${randomBytes(3).toString('hex')}`
  readonly settings: Settings
  readonly budget: Budget | undefined
  /** Set once a fault has made further cases pointless. */
  stoppedBy?: End
  readonly runtime: () => Promise<Runtime>
  #scratch?: Promise<string>

  constructor(settings: Settings, onProgress?: (line: string) => void) {
    this.settings = settings
    this.budget = budgetOf(settings)
    const { runtime, buildNetwork, cache: cacheDir } = settings
    const open = once(() => openRuntime({ runtime, buildNetwork, cacheDir, onProgress }))
    // It waits for version managers to name their programs, which can go on while the scenarios load.
    if (runtime === 'local') open().catch(() => {})
    this.runtime = once(async () => {
      await this.#folder()
      return open()
    })
  }

  readonly environment: (tool: Tool) => Promise<Environment> = memoize(async (tool: Tool) =>
    (await this.runtime()).prepare(installableOf(tool)),
  )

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

  readonly #base = once(async () => (await this.runtime()).prepare())

  /** A fresh sandbox on the base, for a scenario's own commands. */
  readonly startSandbox = async (): Promise<Sandbox> =>
    (await this.#base()).start({ resources: { memoryMb: this.settings.memoryMb } })

  readonly startTree: (scenario: Scenario) => Promise<StartTree> = memoize(async (scenario: Scenario) => {
    const dir = await mkdtemp(join(await this.#folder(), 'start-'))
    await scenario.populate(dir, this.startSandbox)
    return { dir, kb: await treeKb(dir) }
  })

  /** Why a pair has to be skipped. */
  async obstacle({ scenario, tool }: Pair): Promise<string | undefined> {
    if (scenario.problem || tool.problem) return undefined
    const { manifest, name } = tool
    const own = scenario.obstacle?.(tool, this.settings)
    if (own || tool.driver) return own
    if (manifest.unverified && !this.settings.tools?.includes(name)) {
      return `${name} is unverified, so it runs only when LAB_TOOLS names it. ${manifest.unverified}`
    }
    if (manifest.solution && scenario.solution === undefined)
      return `${scenario.id} has no solution.sh for ${name} to run.`
    if (scenario.prompts.length > 1 && !manifest.continues && !manifest.control) {
      return `${name} cannot continue a conversation, and ${scenario.id} has ${scenario.prompts.length} prompts.`
    }
    return (await this.runtime()).obstacle(installableOf(tool), scenario.needs)
  }

  /** Refuses settings that cannot be kept to, then builds what the pairs need. A failed build errors its own cases. */
  async boot(cases: readonly Trial[]): Promise<void> {
    const pairs = await this.#playable(cases)
    const sound = pairs.filter(({ scenario, tool }) => !scenario.problem && !tool.problem)
    for (const scenario of new Set(sound.map((pair) => pair.scenario))) await this.#requirePrice(scenario)
    const tools = new Set<Tool>()
    for (const pair of sound) if (!pair.tool.driver && !(await this.obstacle(pair))) tools.add(pair.tool)
    const { source, concurrency } = this.settings
    const hasAgent = [...tools].some(({ manifest }) => !manifest.control)
    if (hasAgent && source.kind !== 'scripted') await this.requireIsolation()
    await pMap(tools, (tool) => this.environment(tool).catch(() => undefined), { concurrency })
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

  async #requirePrice(scenario: Scenario): Promise<void> {
    const { settings } = this
    if (settings.source.kind === 'recorded') return
    const ownLimit = settings.source.kind === 'upstream' && scenario.limits.maxCostUsd
    const limit =
      (settings.maxCost && 'LAB_MAX_COST') ||
      (settings.budget && 'LAB_BUDGET') ||
      (ownLimit && `The cost limit of ${scenario.id}`)
    const model = modelOf(settings, scenario.model)
    if (!limit || model === NO_MODEL || (await pricingOf(settings, model))) return
    throw new LabError(
      'UNKNOWN_PRICE',
      `${limit} cannot be enforced, because the price of "${model}" is not known. Set LAB_PRICE=input=X,output=Y (dollars per million tokens) or LAB_PRICE_AS=MODEL, or drop the limit.`,
    )
  }
}
