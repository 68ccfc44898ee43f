import { setTimeout } from 'node:timers/promises'
import { findEngine } from '../src/sandbox/container/engine.ts'
import { sourceImage } from '../src/sandbox/container/source-image.ts'
import { type Cluster, findCluster } from '../src/sandbox/kubernetes/cluster.ts'
import { removePod } from '../src/sandbox/kubernetes/pods.ts'
import { publisher } from '../src/sandbox/kubernetes/registry.ts'
import { runtimeOptionsOf } from '../src/sandbox/options.ts'
import { loadSettings } from '../src/settings/settings.ts'
import { elapsedMs, type Figure, median } from './figure.ts'
import { benchProject, LAB_CONFIG, type Measured, scenarioFiles } from './project.ts'

const MORE_CASES = 6
const ROUNDS = 3

/** On the cluster that the tests use. */
export async function run(): Promise<Figure[]> {
  const { TEST_KUBECONFIG, TEST_REGISTRY, LAB_BUILD_NETWORK = '' } = process.env
  if (!TEST_KUBECONFIG || !TEST_REGISTRY) {
    console.log('not run  One more case on Kubernetes: it needs TEST_KUBECONFIG and TEST_REGISTRY')
    return []
  }
  process.env.KUBECONFIG = TEST_KUBECONFIG
  await using project = await benchProject({ 'vitest.config.ts': LAB_CONFIG, ...scenarioFiles('idle', 'Do nothing.') })
  const env = { LAB_RUNTIME: 'kubernetes', LAB_REGISTRY: TEST_REGISTRY, LAB_TOOLS: 'none', LAB_BUILD_NETWORK }
  const sweep = (cases: number): Promise<Measured> =>
    project.vitest([], { ...env, LAB_CONCURRENCY: '1', LAB_TRIALS: String(cases) })
  await sweep(1)

  const options = runtimeOptionsOf(loadSettings({ cwd: project.dir, env }))
  const [cluster, { engine, problem }] = await Promise.all([findCluster(), findEngine()])
  if (!engine) throw new Error(problem)
  const image = await publisher(engine, TEST_REGISTRY, options)(await sourceImage(engine, 'bare', {}, options))

  const rounds: { caseMs: number; bareMs: number }[] = []
  for (let round = 0; round < ROUNDS; round++) {
    const [one, many] = [await sweep(1), await sweep(1 + MORE_CASES)]
    const bareMs = await elapsedMs(async () => {
      for (let count = 0; count < MORE_CASES; count++) await barePod(cluster, image)
    })
    rounds.push({ caseMs: (many.ms - one.ms) / MORE_CASES, bareMs: bareMs / MORE_CASES })
  }
  const [ours, bare] = [median(rounds.map(({ caseMs }) => caseMs)), median(rounds.map(({ bareMs }) => bareMs))]
  const detail = `${ours.toFixed(0)} ms against ${bare.toFixed(0)} ms, medians of ${ROUNDS} rounds`
  return [
    {
      name: 'One more case on Kubernetes against a bare pod that runs `true`',
      ratio: ours / bare,
      target: 1.5,
      detail,
    },
  ]
}

/** Created, seen to succeed, and removed. */
async function barePod(cluster: Cluster, image: string): Promise<void> {
  const { core, namespace } = cluster
  const spec = { restartPolicy: 'Never', containers: [{ name: 'bare', image, command: ['true'] }] }
  let pod = await core.createNamespacedPod({ namespace, body: { metadata: { generateName: 'bare-' }, spec } })
  const name = pod.metadata?.name ?? ''
  try {
    while (pod.status?.phase !== 'Succeeded') {
      if (pod.status?.phase === 'Failed') throw new Error('The bare pod failed.')
      await setTimeout(100)
      pod = await core.readNamespacedPod({ namespace, name })
    }
  } finally {
    await removePod(cluster, name)
  }
}
