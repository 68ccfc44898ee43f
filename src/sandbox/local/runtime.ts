import { join } from 'node:path'
import { LabError } from '../../util/errors.ts'
import { oncePerKey } from '../once-per-key.ts'
import type { Environment, Runtime, RuntimeOptions } from '../types.ts'
import { install, installName, installsDir, type Receipt } from './install.ts'
import { localObstacle } from './obstacle.ts'
import { startLocal } from './start.ts'
import { findToolchain } from './toolchain.ts'

export async function localRuntime({ cacheDir, onProgress = () => {} }: RuntimeOptions): Promise<Runtime> {
  const toolchain = await findToolchain()
  const host = { cacheDir, toolchain }
  const installing = oncePerKey<Receipt>()
  const obstacles = new Map<string, Promise<string | undefined>>()

  const obstacle: Runtime['obstacle'] = (tool, programs) => {
    const key = JSON.stringify([tool.name, tool.dockerfile, tool.package, programs])
    const answer = obstacles.get(key) ?? localObstacle(tool, programs, toolchain)
    obstacles.set(key, answer)
    return answer
  }

  return {
    name: 'local',
    obstacle,
    async prepare(tool = { name: 'the base' }): Promise<Environment> {
      const reason = await obstacle(tool, [])
      if (reason) throw new LabError('TOOL_UNAVAILABLE', `Cannot run ${tool.name} here: ${reason}.`)
      const pinned = tool.package
      if (!pinned) return { installKb: 0, start: ({ services }) => startLocal(host, services) }
      const name = installName(pinned, host)
      const receipt = await installing(name, () => install(pinned, host, onProgress))
      return {
        ...receipt,
        start: ({ services }) => startLocal(host, services, join(installsDir(cacheDir), name, 'bin')),
      }
    },
  }
}
