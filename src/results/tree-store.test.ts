import { execFileSync } from 'node:child_process'
import { chmodSync, cpSync, readdirSync, readFileSync, statSync, symlinkSync, writeFileSync } from 'node:fs'
import { join } from 'node:path'
import { describe, expect, it } from 'vitest'
import { tempTree } from '../scenario/testing/temp-tree.ts'
import { openTree } from '../scenario/tree.ts'
import { archiveTree } from './tree-archive.ts'
import { diffTrees } from './tree-diff.ts'
import { folderOf, writeManifest } from './tree-store.ts'
import { unpackWork } from './tree-unpack.ts'

const LONG = `${'d'.repeat(120)}/${'é'.repeat(100)}`
const KEPT = { 'src/same.js': 'same\n', [LONG]: 'long\n', empty: '', 'run.sh': 'true\n' }
const START = {
  ...KEPT,
  'src/edit.js': 'old\n',
  'gone/deep/a': 'a\n',
  'src/gone': 'x\n',
  'was-folder/a': 'a\n',
  'was-file': 'f\n',
}
const CHANGED = {
  'src/edit.js': 'new\n',
  'new/b': 'b\n',
  'was-folder': 'now a file\n',
  'was-file/c': 'c\n',
  'was-link/d': 'd\n',
}
const removed = ['gone', 'src/gone', 'was-folder', 'was-file', 'was-link']

async function packed() {
  const outside = await tempTree({ secret: 'hidden' })
  const [base, dir, whole] = await Promise.all([START, CHANGED, { ...KEPT, ...CHANGED }].map(tempTree))
  symlinkSync(outside, join(base, 'was-link'))
  for (const root of [base, whole]) {
    symlinkSync('src/edit.js', join(root, 'link'))
    chmodSync(join(root, 'run.sh'), 0o755)
  }
  return { work: { dir, base, removed, cut: [] }, whole, outside }
}

async function stored() {
  const { work, whole } = await packed()
  const data = await tempTree()
  const attempt = join(data, 'tool/scenario/run/attempt-1')
  await archiveTree(work.base, 'abc', data)
  await writeManifest(attempt, { start: 'abc', removed, cut: [] })
  cpSync(work.dir, join(attempt, 'changes'), { recursive: true })
  return { data, attempt, whole, out: join(await tempTree(), 'out') }
}

describe('a packed work tree', () => {
  it('reads as the whole one does', async () => {
    const { work, whole } = await packed()
    const [layered, plain] = [openTree(folderOf(work)), openTree(whole)]
    expect(await layered.files()).toEqual(await plain.files())
    expect(await layered.files('src')).toEqual(['src/edit.js', 'src/same.js'])
    expect(await layered.text('link')).toBe('new\n')
    for (const path of [...Object.keys({ ...START, ...CHANGED }), 'gone', 'was-link/secret']) {
      expect([path, await layered.kind(path)]).toEqual([path, await plain.kind(path)])
    }
  })

  it('follows no link of the start, even if the record of removals lacks it', async () => {
    const { work } = await packed()
    expect(await openTree(folderOf({ ...work, removed: [] })).files('was-link')).toEqual(['was-link/d'])
  })

  it('has the diff of the whole one', async () => {
    const { work, whole } = await packed()
    const patch = await diffTrees(work.base, work)
    expect(patch).toContain('a/gone/deep/a')
    expect(patch).toBe(await diffTrees(work.base, { dir: whole, removed: [], cut: [] }))
  })

  it('unpacks from the data folder alone', async () => {
    const { attempt, whole, out } = await stored()
    await unpackWork(attempt, out)
    expect(execFileSync('diff', ['-r', '--no-dereference', out, whole]).toString()).toBe('')
    expect(statSync(join(out, 'run.sh')).mode & 0o100).toBe(0o100)
  })

  it('unpacks over nothing', async () => {
    const [{ attempt }, out] = [await stored(), await tempTree({ mine: 'kept' })]
    await expect(unpackWork(attempt, out)).rejects.toThrow('is not empty')
    expect(readdirSync(out)).toEqual(['mine'])
  })

  it('names a starting tree that is damaged or gone, and leaves no part of a tree', async () => {
    const { data, attempt, out } = await stored()
    const archive = join(data, '.trees/abc.tar.gz')
    writeFileSync(archive, readFileSync(archive).subarray(0, -40))
    await expect(unpackWork(attempt, out)).rejects.toThrow('abc.tar.gz could not be unpacked')
    await writeManifest(attempt, { start: 'def', removed, cut: [] })
    await expect(unpackWork(attempt, out)).rejects.toThrow('.trees/def.tar.gz, is gone')
    expect(readdirSync(join(out, '..'))).toEqual([])
  })
})
