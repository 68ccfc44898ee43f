import { existsSync, statSync } from 'node:fs'
import { mkdir, mkdtemp, readFile, rename, rm } from 'node:fs/promises'
import { basename, dirname, join, relative, resolve, sep } from 'node:path'
import type { Plugin } from 'vitest/config'
import { digest } from '../util/digest.ts'
import { filesBelow } from '../util/folder.ts'
import { once } from '../util/memoize.ts'
import { packageRoot } from '../util/package-root.ts'

/** The ways into the harness from Vitest's worker, and the program of the checkers' thread. */
export const ENTRIES: readonly string[] = [
  'src/index.ts',
  'src/vitest/worker.ts',
  'src/vitest/checker-thread/checkers.ts',
]

export const bundledName = (entry: string): string => `${basename(entry, '.ts')}.mjs`

/**
 * Joins the worker's 200 modules into a few, since loading them one by one took longer than a control case. Each keeps
 * the `import.meta.url` of the file that `placeOf` gives for its source, and so still finds the files beside it.
 */
export async function bundleWorker(outdir: string, placeOf: (source: string) => string): Promise<void> {
  const { build } = await import('esbuild')
  const keepUrl = async ({ path }: { path: string }): Promise<{ contents: string; loader: 'ts' }> => {
    const place = JSON.stringify(relative(outdir, placeOf(path)).replaceAll(sep, '/'))
    const source = await readFile(path, 'utf8')
    return { contents: source.replaceAll('import.meta.url', `new URL(${place}, import.meta.url).href`), loader: 'ts' }
  }
  await build({
    entryPoints: ENTRIES.map((entry) => join(packageRoot, entry)),
    absWorkingDir: packageRoot,
    outdir,
    entryNames: '[name]',
    outExtension: { '.js': '.mjs' },
    bundle: true,
    splitting: true,
    packages: 'external',
    format: 'esm',
    platform: 'node',
    target: 'node20',
    plugins: [{ name: 'keep-url', setup: (hooks) => hooks.onLoad({ filter: /\.ts$/ }, keepUrl) }],
  })
}

/** For a checkout, where esbuild is a development dependency. The installed package is bundled by its build. */
export function bundlePlugin(): Plugin {
  const bundle = once(cachedBundle)
  const entries = ENTRIES.map((entry) => join(packageRoot, entry))
  return {
    name: 'vitest-agent-lab:bundle',
    enforce: 'pre',
    async resolveId(source, importer = '') {
      const file = resolve(dirname(importer), source)
      return entries.includes(file) ? join(await bundle(), bundledName(file)) : undefined
    },
  }
}

async function cachedBundle(): Promise<string> {
  const sources = ['src', 'reporters']
    .flatMap((folder) => filesBelow(join(packageRoot, folder)))
    .filter((path) => path.endsWith('.ts') && !path.endsWith('.test.ts'))
    .map((path) => [path, statSync(path).mtimeMs])
  const dir = join(packageRoot, 'node_modules/.cache/agent-lab', digest(sources))
  if (existsSync(dir)) return dir
  await mkdir(dirname(dir), { recursive: true })
  const draft = await mkdtemp(`${dir}-`)
  try {
    await bundleWorker(draft, (source) => source)
    await rename(draft, dir)
  } catch (error) {
    await rm(draft, { recursive: true })
    // Another run may have made it meanwhile.
    if (!existsSync(dir)) throw error
  }
  return dir
}
