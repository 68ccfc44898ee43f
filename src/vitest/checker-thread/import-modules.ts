import { createRequire } from 'node:module'
import { pathToFileURL } from 'node:url'
import { runInThisContext } from 'node:vm'
import { BroadcastChannel } from 'node:worker_threads'
import type { ModuleEvaluator, ModuleRunnerTransport } from 'vite/module-runner'
import type { ImportModule } from '../../scenario/discover.ts'
import { connect } from './calls.ts'
import type { ModuleFunctions } from './serve-modules.ts'

/** As Vitest's: the same globals, and the code on its own lines, so that the source maps fit. */
const evaluator: ModuleEvaluator = {
  runExternalModule: (url) => import(/* @vite-ignore */ url),
  runInlinedModule(context, code, { id }) {
    const meta = Object.assign(context.__vite_ssr_import_meta__, { env: process.env })
    const given = { ...context, __filename: meta.filename, __dirname: meta.dirname, require: createRequire(meta.url) }
    const head = `'use strict';async (${Object.keys(given)})=>{{`
    return runInThisContext(`${head}${code}\n}}`, { filename: id, columnOffset: -head.length })(...Object.values(given))
  },
}

/** Imports the project's modules in a thread that is not Vitest's, from the channel of `serveModules`. */
export async function moduleImporter(channel: string): Promise<ImportModule> {
  // It has to be the Vite that transformed them.
  const path = createRequire(createRequire(import.meta.url).resolve('vitest/package.json')).resolve(
    'vite/module-runner',
  )
  const vite: typeof import('vite/module-runner') = await import(/* @vite-ignore */ pathToFileURL(path).href)
  const call = connect<ModuleFunctions>(new BroadcastChannel(channel))
  const transport: ModuleRunnerTransport = {
    async invoke(payload) {
      const { name, data } = (payload as { data: { name: string; data: [string, string?] } }).data
      return { result: name === 'fetchModule' ? await call(name, data[0], data[1]) : [] }
    },
  }
  const runner = new vite.ModuleRunner({ transport, hmr: false, sourcemapInterceptor: 'prepareStackTrace' }, evaluator)
  return (file) => runner.import(file)
}
