import { availableParallelism } from 'node:os'
import { extname } from 'node:path'
import type { Tinypool } from 'tinypool'

const extension = extname(import.meta.url)
let pool: Promise<Tinypool> | undefined

async function startPool(): Promise<Tinypool> {
  const { Tinypool } = await import('tinypool')
  const size = { minThreads: 0, maxThreads: Math.min(4, availableParallelism()), idleTimeout: 30_000 }
  if (extension === '.js') return new Tinypool(size)
  // In a checkout the modules are TypeScript, which a Node 20 thread can only load once tsx has registered there.
  const register = `import { register } from ${JSON.stringify(await tsxApi())}; register()`
  return new Tinypool({ ...size, execArgv: ['--import', `data:text/javascript,${encodeURIComponent(register)}`] })
}

async function tsxApi(): Promise<string> {
  const [{ pathToFileURL }, { packageRoot }] = await Promise.all([import('node:url'), import('./package-root.ts')])
  return pathToFileURL(`${packageRoot}/node_modules/tsx/dist/esm/api/index.mjs`).href
}

/**
 * Runs an exported function on a worker thread, off the event loop that times model calls. Name the module by its
 * source file; the argument and the result must survive structured cloning.
 */
export async function offload<T>(module: URL, name: string, argument: unknown): Promise<T> {
  pool ??= startPool()
  return (await pool).run(argument, { filename: module.href.replace(/\.ts$/, extension), name })
}
