import { mkdtemp } from 'node:fs/promises'
import { join } from 'node:path'
import type { Environment, Runtime, Sandbox } from '../sandbox/types.ts'
import type { Scenario } from '../scenario/scenario.ts'
import type { Settings } from '../settings/settings.ts'
import type { Tool } from '../tool/tool.ts'
import { once } from '../util/memoize.ts'
import { treeKb } from './tree-size.ts'

export interface StartTree {
  dir: string
  kb: number
}

/** What a sweep lends to each workspace. */
export interface Facilities {
  settings: Settings
  runtime(): Promise<Runtime>
  /** A tool on the base, or the base alone, which all scenarios share. */
  onBase(tool?: Tool): Promise<Environment>
  /** A folder that lasts as long as the sweep. */
  scratch(): Promise<string>
}

/** Where one scenario's work is done: its starting tree and its sandboxes, prepared once for all its cases. */
export class Workspace {
  readonly scenario: Scenario
  readonly settings: Settings
  readonly runtime: () => Promise<Runtime>
  readonly environment: Facilities['onBase']
  readonly #scratch: () => Promise<string>

  constructor(scenario: Scenario, { settings, runtime, onBase, scratch }: Facilities) {
    this.scenario = scenario
    this.settings = settings
    this.runtime = runtime
    this.environment = onBase
    this.#scratch = scratch
  }

  /** A fresh sandbox, for the scenario's own commands. */
  readonly startSandbox = async (): Promise<Sandbox> =>
    (await this.environment()).start({ resources: { memoryMb: this.settings.memoryMb } })

  readonly startTree: () => Promise<StartTree> = once(async () => {
    const dir = await mkdtemp(join(await this.#scratch(), 'start-'))
    await this.scenario.populate(dir, this.startSandbox)
    return { dir, kb: await treeKb(dir) }
  })
}
