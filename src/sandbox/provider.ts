import type { Runtime, RuntimeName, RuntimeOptions } from './types.ts'

/** Something that the lab made and no longer needs. */
export interface Leftover {
  label: string
  remove(): Promise<unknown>
}

export interface Diagnosis {
  check: 'engine' | 'cluster' | 'isolation'
  /** `fail`: a run would not work. `warn`: it would, with something lacking. */
  status: 'ok' | 'warn' | 'fail'
  detail: string
  fix?: string
}

/** A runtime as a run, `doctor` and `clean` each know it. */
export interface Provider {
  readonly name: RuntimeName
  /** Why there is no engine, when the local runtime stands in for one. */
  readonly fallback?: string
  open(): Promise<Runtime>
  examine(): Promise<Diagnosis[]>
  /** What a harness that is gone has left in it. */
  leftovers(): Promise<Leftover[]>
  /** What it has built. Rejects while a run needs that. */
  images(): Promise<Leftover[]>
}

/** The one that was asked for. Without a wish: containers when an engine answers, and the local one otherwise. */
export async function findProvider(options: RuntimeOptions): Promise<Provider> {
  const { runtime } = options
  const local = async (fallback?: string): Promise<Provider> =>
    (await import('./local/provider.ts')).localProvider(options, fallback)
  if (runtime === 'local') return local()
  if (runtime === 'kubernetes') return (await import('./kubernetes/provider.ts')).clusterProvider(options)
  const { findEngine, noEngineError } = await import('./container/engine.ts')
  const { engine, problem } = await findEngine(runtime)
  if (engine) return (await import('./container/provider.ts')).engineProvider(engine, options)
  if (runtime) throw noEngineError(runtime, problem)
  return local(problem)
}
