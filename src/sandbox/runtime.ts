import { findProvider } from './provider.ts'
import { removeStaleFolders } from './stale-folders.ts'
import type { Runtime, RuntimeOptions } from './types.ts'

export async function openRuntime(options: RuntimeOptions): Promise<Runtime> {
  await removeStaleFolders()
  return (await findProvider(options)).open()
}
