import { join } from 'node:path'
import { expect, it } from 'vitest'
import { tempTree } from '../../scenario/testing/temp-tree.ts'
import { toolRecipe } from './recipe.ts'

const FILES = {
  Dockerfile: 'FROM agent-lab-base\nCOPY setup.sh lib /opt/\n',
  '.dockerignore': 'lib/*.log\n',
  'setup.sh': 'echo a\n',
  'lib/a.txt': 'a',
  'adapter.sh': 'a',
}

async function tagOf({ version = '1', base = 'base:1', ...changes } = {}) {
  const files = Object.entries({ ...FILES, ...changes }).map(([name, text]) => [`My Tool/${name}`, text])
  const dockerfile = join(await tempTree(Object.fromEntries(files)), 'My Tool/Dockerfile')
  return (await toolRecipe({ name: 'tool', dockerfile, package: { version } }, { tag: base })).tag
}

it.each([
  ['the Dockerfile', { Dockerfile: `${FILES.Dockerfile}RUN true\n` }],
  ['a copied file', { 'lib/a.txt': 'b' }],
  ['a new file in a copied folder', { 'lib/b.txt': '' }],
  ['the version', { version: '2' }],
  ['the base', { base: 'base:2' }],
])('%s changes the tag', async (_, changes) => {
  expect(await tagOf(changes)).not.toBe(await tagOf())
})

it.each([
  ['the adapter', { 'adapter.sh': 'b' }],
  ['an ignored file', { 'lib/debug.log': 'b' }],
  ['saving on Windows', { Dockerfile: `\uFEFF${FILES.Dockerfile.replaceAll('\n', '\r\n')}`, 'setup.sh': 'echo a\r\n' }],
])('%s leaves the tag', async (_, changes) => {
  const tag = await tagOf(changes)
  expect(tag).toMatch(/^agent-lab-tool-my-tool:[0-9a-f]{16}$/)
  expect(tag).toBe(await tagOf())
})
