import { removeStaleFolders } from './stale-folders.ts'
import type { Runtime, RuntimeOptions } from './types.ts'

/** The runtime that was asked for. Without a wish: containers when an engine answers, and the local one otherwise. */
export async function openRuntime(options: RuntimeOptions): Promise<Runtime> {
  await removeStaleFolders()
  if (options.runtime !== 'local') {
    const { findEngine, noEngineError } = await import('./container/engine.ts')
    const { engine, problem } = await findEngine(options.runtime)
    if (engine) return (await import('./container/runtime.ts')).containerRuntime(engine, options)
    if (options.runtime) throw noEngineError(options.runtime, problem)
    options.onProgress?.(`No container engine answers (${problem}), so agents run on this machine, without isolation.`)
  }
  return (await import('./local/runtime.ts')).localRuntime(options)
}
