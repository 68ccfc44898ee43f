import type { Transport } from '../supervisor-client.ts'
import type { RuntimeName, RuntimeOptions } from '../types.ts'
import type { ContainerPlan } from './container-spec.ts'
import type { Engine } from './engine.ts'
import { launch } from './launch.ts'
import type { Sidecar, SidecarPlan } from './sidecars/types.ts'

/** Where containers run. Their images are always built on an engine. */
export interface Platform {
  readonly name: RuntimeName
  /** Starts a container with a supervisor in it. */
  launch(plan: ContainerPlan): Promise<Transport>
  /** Makes the place of one service, which is not started yet. */
  hold(plan: SidecarPlan): Promise<Sidecar>
}

export function enginePlatform(engine: Engine, options: RuntimeOptions): Platform {
  return {
    name: engine.name,
    launch: async (plan) => (await launch(engine, plan, options.cacheDir)).transport,
    hold: async (plan) => (await import('./sidecars/engine-sidecar.ts')).holdOnEngine(engine, plan, options),
  }
}
