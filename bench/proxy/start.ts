import { type ChildProcess, fork } from 'node:child_process'
import { once } from 'node:events'
import { join } from 'node:path'
import { build } from 'esbuild'
import { packageRoot } from '../../src/util/package-root.ts'

export interface Server extends AsyncDisposable {
  origin: string
  child: ChildProcess
}

export async function start(name: 'upstream' | 'server', ...args: string[]): Promise<Server> {
  // As the package is built. Under tsx, every function that is made gets its name set by a call.
  const outfile = join(packageRoot, `node_modules/.cache/agent-lab-bench/${name}.mjs`)
  const entryPoints = [join(packageRoot, `bench/proxy/${name}.ts`)]
  await build({
    entryPoints,
    outfile,
    bundle: true,
    packages: 'external',
    format: 'esm',
    platform: 'node',
    target: 'node20',
  })
  const child = fork(outfile, args, { execArgv: ['--expose-gc'] })
  const [origin] = await once(child, 'message')
  const stop = async (): Promise<void> => {
    if (child.kill()) await once(child, 'exit')
  }
  return { origin, child, [Symbol.asyncDispose]: stop }
}
