import { execFile } from 'node:child_process'
import { readFile, rm, stat } from 'node:fs/promises'
import { join } from 'node:path'
import { promisify } from 'node:util'
import { sum } from '../src/results/collections.ts'
import { type FakeUpstream, startFakeUpstream } from '../src/testing/fake-upstream.ts'
import { filesBelow } from '../src/util/folder.ts'
import { packageRoot } from '../src/util/package-root.ts'
import { talker, talkerModel } from '../test/testing/talker.ts'
import type { Figure } from './figure.ts'
import { type BenchProject, benchProject, LAB_CONFIG, scenarioFiles } from './project.ts'

const [SHORT, LONG] = [30, 300]
const READERS = {
  show: ['show', 'talker', 'talk'],
  export: ['export', 'out'],
  'report --html': ['report', '--html', 'out'],
}

/** The disk that one attempt takes, and each command's peak memory, in KiB. */
async function measure(project: BenchProject, origin: string, turns: number): Promise<Record<string, number>> {
  const LAB_DATA = join(project.dir, `data-${turns}`)
  const model = { LAB_UPSTREAM: origin, LAB_API_KEY: 'not-a-real-key', LAB_MODEL: 'stand-in' }
  const run = await project.vitest([], {
    ...model,
    LAB_DATA,
    LAB_STORE: 'packed',
    LAB_TOOLS: 'talker',
    LAB_MAX_TURNS: `${turns}`,
  })
  const files = await Promise.all(filesBelow(join(LAB_DATA, 'talker')).map((path) => stat(path)))
  const sizes: Record<string, number> = { disk: sum(files, ({ size }) => size) / 1024, run: run.peakKb }
  const lab = [
    '--require',
    '../probe.cjs',
    '--import',
    import.meta.resolve('tsx'),
    join(packageRoot, 'src/cli/main.ts'),
  ]
  // Where there is no Vitest config, since loading one takes more memory than any trace.
  const cwd = join(project.dir, 'tools')
  for (const [name, args] of Object.entries(READERS)) {
    const options = {
      cwd,
      env: { ...process.env, LAB_DATA, LAB_SUITE: '', LAB_TASKS: '' },
      maxBuffer: 2 ** 28,
    }
    await promisify(execFile)(process.execPath, [...lab, ...args], options)
    sizes[name] = Number(await readFile(join(project.dir, 'peak'), 'utf8'))
    await rm(join(cwd, 'out'), { recursive: true, force: true })
  }
  return sizes
}

export async function run(): Promise<Figure[]> {
  await using project = await benchProject({
    'vitest.config.ts': LAB_CONFIG,
    ...scenarioFiles('talk', 'Hi!'),
    ...talker,
  })
  const upstream: FakeUpstream = await startFakeUpstream((request) => {
    // A child's peak starts at this process's size, so the requests must not pile up here.
    upstream.requests.length = 0
    return talkerModel(request)
  })
  try {
    // Fills the compilers' caches, which would otherwise add to the short run's memory.
    await measure(project, upstream.url, 2)
    const [short, long] = [await measure(project, upstream.url, SHORT), await measure(project, upstream.url, LONG)]
    return Object.entries(long).map(([name, kb]) => {
      const base = short[name] ?? Number.NaN
      const show = (value: number): string =>
        name === 'disk' ? `${Math.round(value)} KiB` : `${Math.round(value / 1024)} MiB`
      return {
        name: `${name === 'disk' ? 'disk of a packed attempt' : `peak memory of ${name}`} at ${LONG} turns against ${SHORT}`,
        ratio: kb / base,
        target: name === 'disk' ? 12 : 1.5,
        detail: `${show(kb)} against ${show(base)}`,
      }
    })
  } finally {
    await upstream.close()
  }
}
