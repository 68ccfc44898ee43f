import { execFile } from 'node:child_process'
import { mkdir, mkdtemp, readFile, rm, symlink, writeFile } from 'node:fs/promises'
import { tmpdir } from 'node:os'
import { dirname, join } from 'node:path'
import { promisify } from 'node:util'
import { packageRoot } from '../src/util/package-root.ts'
import { elapsedMs } from './figure.ts'

const VITEST = join(packageRoot, 'node_modules/vitest/vitest.mjs')

export interface Measured {
  ms: number
  /** Of the Vitest process, which holds the whole harness. Agents and their supervisors are other processes. */
  peakKb: number
}

export interface BenchProject extends AsyncDisposable {
  dir: string
  /** Rejects unless every test passes. */
  vitest(args?: string[], env?: Record<string, string>, cwd?: string): Promise<Measured>
}

export const LAB_CONFIG: string = `import { labProject } from ${JSON.stringify(join(packageRoot, 'src/config.ts'))}
export default { test: { projects: [labProject()] } }`

/** A scenario that passes when the tool exits with 0. */
export function scenarioFiles(id: string, prompt: string): Record<string, string> {
  return {
    [`scenarios/${id}/prompt.txt`]: prompt,
    [`scenarios/${id}/scenario.ts`]: `import { defineScenario } from 'vitest-agent-lab'
export default defineScenario({ check: ({ exitCode }) => exitCode === 0 })`,
  }
}

/** A temporary project that runs in the local runtime on the scripted model, whatever this shell has set. */
export async function benchProject(files: Record<string, string>): Promise<BenchProject> {
  const dir = await mkdtemp(join(tmpdir(), 'lab-bench-'))
  const [probe, peak] = [join(dir, 'probe.cjs'), join(dir, 'peak')]
  const all = {
    'package.json': '{ "type": "module" }',
    'probe.cjs': `process.on('exit', () => require('node:fs').writeFileSync(${JSON.stringify(peak)}, String(process.resourceUsage().maxRSS)))`,
    ...files,
  }
  for (const [name, text] of Object.entries(all)) {
    await mkdir(dirname(join(dir, name)), { recursive: true })
    await writeFile(join(dir, name), text)
  }
  await mkdir(join(dir, 'node_modules'), { recursive: true })
  await symlink(dirname(VITEST), join(dir, 'node_modules/vitest'))
  const inherited = Object.entries(process.env).filter(([name]) => !/^(LAB|OPENCODE)_/.test(name))
  const offline = { LAB_UPSTREAM: '', LAB_API_KEY: '', OPENCODE_API_KEY: '', LAB_RUNTIME: 'local' }
  return {
    dir,
    async vitest(args = [], variables = {}, cwd = dir) {
      const env = { ...Object.fromEntries(inherited), ...offline, LAB_DATA: join(dir, '.lab'), ...variables }
      const argv = ['--require', probe, VITEST, 'run', ...args]
      const ms = await elapsedMs(() => promisify(execFile)(process.execPath, argv, { cwd, env, maxBuffer: 2 ** 28 }))
      return { ms, peakKb: Number(await readFile(peak, 'utf8')) }
    },
    [Symbol.asyncDispose]: () => rm(dir, { recursive: true, force: true }),
  }
}
