import { mkdirSync, symlinkSync, writeFileSync } from 'node:fs'
import { dirname, join } from 'node:path'
import { expect, it } from 'vitest'
import { inShell } from '../../scenario/testing/git-repo.ts'
import { tempTree } from '../../scenario/testing/temp-tree.ts'
import { manifestSchema } from '../manifest.ts'
import { digestCommand } from './command-inputs.ts'
import { listInputs } from './inputs.ts'

const placesIn = (root) => ({ root, data: join(root, 'results'), cache: join(root, 'cache') })

it.each([
  ['no repository', 'true'],
  ['a repository', 'git init -q && git add -f kept gone .env scenarios docs'],
])('lists what git does not ignore in %s, through links and nested repositories', async (_, setUp) => {
  const names = ['kept', 'gone', 'é new', '.env', 'dist/a', 'docs/a', 'scenarios/s/a', 'results/a', 'nested/a']
  const root = await tempTree({ ...Object.fromEntries(names.map((name) => [name, ''])), '.gitignore': 'dist\n' })
  inShell(root, `${setUp} && rm gone && git init -q nested`)
  for (const [link, target] of Object.entries({ linked: 'nested', loop: '.', leak: 'scenarios/s', dead: 'absent' }))
    symlinkSync(target, join(root, link))
  expect(await listInputs(root, ['docs'], placesIn(root))).toEqual([
    '.gitignore',
    'kept',
    'linked/a',
    'nested/a',
    'é new',
  ])
})

it.each([
  ['src/helper.js', true],
  ['prompt.md', true],
  ['dist/chunk.js', true],
  ['dist/prompts.json', true],
  ['../other/lib/helper.py', true],
  ['prompts.json', true],
  ['prompt.xml', true],
  ['examples.csv', true],
  ['results/a/result.json', false],
  ['scenarios/s/prompt.txt', false],
])("tells whether writing %s changes a command's fingerprint", async (path, changes) => {
  const files = {
    'lab/.gitignore': 'dist',
    'lab/dist/main.js': '',
    'other/pyproject.toml': '',
    'other/bin/main.py': '',
  }
  const root = join(await tempTree(files), 'lab')
  const manifest = manifestSchema.parse({ command: [process.execPath, 'dist/main.js', '../other/bin/main.py'] })
  const digest = () => digestCommand({ name: 'mine', manifest, dirs: [] }, root, placesIn(root))
  const before = await digest()
  mkdirSync(dirname(join(root, path)), { recursive: true })
  writeFileSync(join(root, path), 'new')
  expect((await digest()) !== before).toBe(changes)
})
