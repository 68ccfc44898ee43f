import { createServer } from 'node:http'
import { describe } from 'vitest'
import { describeWithEngine, engine, runtimeOptions } from '../../testing/engine.ts'
import { once } from '../../util/memoize.ts'
import { openRuntime } from '../runtime.ts'

/** Registers the same tests for both runtimes. `start` gives a sandbox on the base. */
export function describeEachRuntime(tests) {
  const suite = (runtime) => () => {
    const open = once(() => openRuntime({ ...runtimeOptions, runtime }))
    const prepare = once(async () => (await open()).prepare())
    const start = async (options = {}) => (await prepare()).start(options)
    tests({ open, prepare, start, contained: runtime !== 'local' })
  }
  describe('local', suite('local'))
  describeWithEngine('container', suite(engine?.name))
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
