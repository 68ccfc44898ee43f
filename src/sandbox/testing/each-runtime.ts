import { createServer } from 'node:http'
import { describe } from 'vitest'
import { describeWithEngine, engine, runtimeOptions } from '../../testing/engine.ts'
import { openRuntime } from '../runtime.ts'

/** Registers the same tests for both runtimes. `start` gives a sandbox on the base. */
export function describeEachRuntime(tests) {
  const suite = (runtime) => () => {
    let base: Promise<unknown> | undefined
    const prepare = () => {
      base ??= openRuntime({ ...runtimeOptions, runtime }).then((opened) => opened.prepare())
      return base
    }
    tests({ prepare, start: async (options = {}) => (await prepare()).start(options), contained: runtime !== 'local' })
  }
  describe('local', suite('local'))
  describeWithEngine('container', suite(engine?.name))
}

/** Runs a bash script, and gives its output as text. */
export async function sh(sandbox, script, options = {}) {
  const result = await sandbox.exec({ argv: ['bash', '-c', script], ...options })
  return { ...result, out: result.stdout.bytes.toString(), err: result.stderr.bytes.toString() }
}

export function httpService(port, handler, hosts = undefined) {
  const server = createServer(handler)
  return { port, hosts, accept: (connection) => server.emit('connection', connection) }
}
