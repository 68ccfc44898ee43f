import { join } from 'node:path'
import { expect, it } from 'vitest'
import { tempTree } from '../../scenario/testing/temp-tree.ts'
import { readFavourites, readSecrets } from './project.ts'

async function placeOf(paths, content, env = {}) {
  const cwd = await tempTree(Object.fromEntries(paths.map((path) => [path, content(path)])))
  return { cwd, env: { HOME: join(cwd, 'home'), ...env } }
}

const CONFIGS = [
  '.onetool/ot-bench.yaml',
  'config/ot-bench.yaml',
  '.onetool/config/bench.yaml',
  '.onetool/bench.yaml',
  'home/.onetool/ot-bench.yaml',
  'home/.onetool/bench.yaml',
]
const config = (path) => `log_level: INFO\nfavorites:\n  - name: ${path}\n    path: bench/*.yaml`

it.each(CONFIGS.map((path, index) => [path, index]))('prefers %s to later config files', async (path, index) => {
  expect(await readFavourites(await placeOf(CONFIGS.slice(index), config))).toEqual([
    { name: path, path: 'bench/*.yaml' },
  ])
})

it.each([
  [{ OT_BENCH_CONFIG: 'mine.yaml' }, 'mine.yaml'],
  [{ BENCH_CONFIG: 'mine.yaml' }, 'mine.yaml'],
  [{ OT_CWD: 'demo' }, 'demo/config/ot-bench.yaml'],
])('follows %j', async (env, name) => {
  expect(await readFavourites(await placeOf([...CONFIGS, name], config, env))).toMatchObject([{ name }])
})

it.each(['OT_BENCH_CONFIG', 'OT_CWD'])('refuses a %s that leads nowhere', async (name) => {
  await expect(readFavourites(await placeOf([], config, { [name]: 'gone' }))).rejects.toThrow(`${name} names `)
})

const SECRETS = ['demo/.onetool/config', 'demo/.onetool', 'home/.onetool'].map((dir) => `${dir}/bench-secrets.yaml`)

it.each(SECRETS.map((path, index) => [path, index]))('reads the secrets in %s alone', async (path, index) => {
  const place = await placeOf(['demo/x', ...SECRETS.slice(index)], (each) => `${each}: 1\nEMPTY:`, { OT_CWD: 'demo' })
  expect([...(await readSecrets(place))]).toEqual([[path, '1']])
})
