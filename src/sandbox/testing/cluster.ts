import { execFile } from 'node:child_process'
import { randomUUID } from 'node:crypto'
import { mkdtempSync, rmSync, writeFileSync } from 'node:fs'
import { tmpdir } from 'node:os'
import { join } from 'node:path'
import { promisify } from 'node:util'
import { describe, it, onTestFinished, vi } from 'vitest'
import { runtimeOptions } from '../../testing/engine.ts'
import { once } from '../../util/memoize.ts'
import { packageRoot } from '../../util/package-root.ts'
import { openRuntime } from '../runtime.ts'

// Never KUBECONFIG, which may name a cluster that matters.
const { TEST_KUBECONFIG, TEST_REGISTRY: registry } = process.env

/** `describe`, for tests that need a disposable cluster whose one node is this machine. `.ci/run` has a step for them. */
export function describeWithCluster(name, tests) {
  describe(
    name,
    TEST_KUBECONFIG ? tests : () => it('needs a cluster', ({ skip }) => skip('TEST_KUBECONFIG is not set')),
  )
}

/**
 * Gives a function that makes a namespace on first use. The lab's account there has the Role that is shipped, and no more.
 * `kubectl` acts as the administrator.
 */
export function testNamespace({ level = 'privileged' } = {}, cleanUp = onTestFinished) {
  const name = `lab-test-${randomUUID().slice(0, 8)}`
  const kubectl = async (...args) =>
    (await promisify(execFile)('kubectl', ['--kubeconfig', TEST_KUBECONFIG, '-n', name, ...args])).stdout.trim()
  let dir = ''
  cleanUp(async () => {
    if (!dir) return
    rmSync(dir, { recursive: true })
    await kubectl('delete', 'namespace', name, '--wait=false')
  })

  return once(async () => {
    await kubectl('create', 'namespace', name)
    dir = mkdtempSync(join(tmpdir(), 'lab-cluster-'))
    await Promise.all([
      kubectl('label', 'namespace', name, `pod-security.kubernetes.io/enforce=${level}`),
      kubectl('create', '-f', join(packageRoot, 'docs/kubernetes.yaml')),
      kubectl('create', 'serviceaccount', 'harness'),
      kubectl('create', 'rolebinding', 'harness', '--role=agent-lab', `--serviceaccount=${name}:harness`),
      vi.waitFor(() => kubectl('get', 'serviceaccount', 'default'), { timeout: 120_000, interval: 250 }),
    ])
    const config = JSON.parse(await kubectl('config', 'view', '--minify', '--flatten', '-o', 'json'))
    config.users[0].user = { token: await kubectl('create', 'token', 'harness', '--duration=2h') }
    const KUBECONFIG = join(dir, 'config')
    writeFileSync(KUBECONFIG, JSON.stringify(config))
    return {
      kubectl,
      pods: async () => JSON.parse(await kubectl('get', 'pods', '-o', 'json')).items,
      env: { KUBECONFIG, LAB_RUNTIME: 'kubernetes', LAB_NAMESPACE: name, LAB_REGISTRY: registry },
      open(cluster = {}, options = {}) {
        process.env.KUBECONFIG = KUBECONFIG
        const where = { namespace: name, registry, ...cluster }
        return openRuntime({ ...runtimeOptions, runtime: 'kubernetes', cluster: where, ...options })
      },
    }
  })
}
