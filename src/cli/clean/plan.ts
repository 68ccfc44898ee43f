import { realpath } from 'node:fs/promises'
import { sep } from 'node:path'
import { runningSweeps, type SweepUse } from '../../run/sweep-folder.ts'
import { findEngine } from '../../sandbox/container/engine.ts'
import type { Settings } from '../../settings/settings.ts'
import { LabError } from '../../util/errors.ts'
import { containerItems, imageItems } from './engine.ts'
import { cacheItems, dataItems, leftoverFolders } from './folders.ts'
import type { Item } from './item.ts'

/** All that is to go, in order. It throws, before anything is removed, if a running sweep needs some of it. */
export async function planCleaning(kinds: ReadonlySet<string>, settings: Settings): Promise<Item[]> {
  const { runtime } = settings
  for (const sweep of await runningSweeps()) await requireUnused(sweep, kinds, settings)
  const { engine, problem } = runtime === 'local' ? { problem: 'LAB_RUNTIME is local' } : await findEngine(runtime)
  if (!engine && kinds.has('images')) {
    throw new LabError(
      'NO_ENGINE',
      `Images are removed through their engine, but ${problem}. Name it in LAB_RUNTIME or DOCKER_HOST.`,
    )
  }
  return [
    ...(engine ? await containerItems(engine) : []),
    ...(await leftoverFolders()),
    ...(engine && kinds.has('images') ? await imageItems(engine) : []),
    ...(kinds.has('cache') ? await cacheItems(settings.cache) : []),
    ...(kinds.has('data') ? await dataItems(settings.data) : []),
  ]
}

async function requireUnused(sweep: SweepUse, kinds: ReadonlySet<string>, { data, cache }: Settings): Promise<void> {
  const used = {
    images: sweep.runtime !== 'local',
    cache: await isWithin(sweep.cache, cache),
    data: await isWithin(sweep.data, data),
  }
  const kind = Object.entries(used).find(([name, inUse]) => inUse && kinds.has(name))?.[0]
  if (!kind) return
  throw new LabError(
    'IN_USE',
    `A running sweep (process ${sweep.pid}) uses the ${kind}. Wait for it to end, or stop it.`,
  )
}

async function isWithin(path: string, dir: string): Promise<boolean> {
  const real = async (given: string): Promise<string> => (await realpath(given).catch(() => given)) + sep
  return (await real(path)).startsWith(await real(dir))
}
