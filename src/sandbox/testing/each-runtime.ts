import { createServer } from 'node:http'
import { afterAll, describe } from 'vitest'
import { describeWithEngine, engine, runtimeOptions } from '../../testing/engine.ts'
import { once } from '../../util/memoize.ts'
import { openRuntime } from '../runtime.ts'
import { describeWithCluster, testNamespace } from './cluster.ts'

const suite =
  (tests, runtime, opening = () => openRuntime({ ...runtimeOptions, runtime })) =>
  () => {
    const open = once(opening)
    const prepare = once(async () => (await open()).prepare())
    const start = async (options = {}) => (await prepare()).start(options)
    tests({ open, prepare, start, contained: runtime !== 'local' })
  }

/** Registers the same tests for each runtime that has containers. `start` gives a sandbox on the base. */
export function describeContainers(tests) {
  describeWithEngine('container', suite(tests, engine?.name))
  describeWithCluster('kubernetes', () => {
    const namespace = testNamespace({}, afterAll)
    suite(tests, 'kubernetes', async () => (await namespace()).open())()
  })
}

/** As `describeContainers`, and for the local runtime too. */
export function describeEachRuntime(tests) {
  describe('local', suite(tests, 'local'))
  describeContainers(tests)
}

/** Runs a bash script, and gives its output as text. */
export async function sh(sandbox, script, options = {}) {
  const result = await sandbox.exec({ argv: [sandbox.bash, '-c', script], ...options })
  return { ...result, out: result.stdout.bytes.toString(), err: result.stderr.bytes.toString() }
}

export function httpService(port, handler, hosts = undefined) {
  const server = createServer(handler)
  return { port, hosts, accept: (connection) => server.emit('connection', connection) }
}
