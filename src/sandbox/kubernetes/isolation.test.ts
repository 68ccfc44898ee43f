import { expect, it } from 'vitest'
import { describeWithEngine, engine, runtimeOptions } from '../../testing/engine.ts'
import { LabError } from '../../util/errors.ts'
import { ensureKit } from '../container/agent/kit.ts'
import { launch } from '../container/launch.ts'
import { checkIsolation } from './isolation.ts'

// The test cluster enforces no NetworkPolicy, so the engine's networks stand in for what a plugin does.
describeWithEngine('the check of a NetworkPolicy', () => {
  it.each([
    ['is enforced', ['bridge', 'none', 'bridge'], true, 'a NetworkPolicy stopped one'],
    ['cannot be told from a listener that nothing reaches', ['bridge', 'none', 'none'], false, 'cannot be tried'],
  ])('sees that it %s', async (_, networks, holds, words) => {
    async function start(plan) {
      if (plan.fence === 'unplugged') throw new LabError('SANDBOX_LOST', 'It is not permitted.')
      const networkMode = networks.shift()
      const { container, transport } = await launch(engine, { ...plan, networkMode }, runtimeOptions.cacheDir)
      return { ...transport, address: (await container.inspect()).NetworkSettings.Networks[networkMode].IPAddress }
    }
    const found = await checkIsolation(start, await ensureKit(engine, runtimeOptions))
    expect(found).toEqual({ fence: 'policy', holds, detail: expect.stringContaining(words) })
  })
})
