import { chmodSync, readdirSync, symlinkSync } from 'node:fs'
import { join } from 'node:path'
import { setTimeout } from 'node:timers/promises'
import fc from 'fast-check'
import { expect, it } from 'vitest'
import { tempTree } from '../scenario/testing/temp-tree.ts'
import { describeEachRuntime, sh } from './testing/each-runtime.ts'
import { startingFiles, taskName } from './testing/tasks.ts'

const START = {
  'a/x': 'one',
  'a/deep/x': 'two',
  'b/x': 'uno',
  'b/deep/x': 'dos',
  'node_modules/dep/index.js': 'old',
  '.cache/kept': 'same',
  top: 'top',
}
const DESCRIBE = `find . -mindepth 1 -printf '%p %y %m %l\\n' | sort; find . -type f -exec md5sum {} + | sort`

describeEachRuntime(({ open, contained }) => {
  const name = taskName()

  async function prepared() {
    const files = await startingFiles(START)
    symlinkSync('a', join(await files.dir(), 'link'))
    chmodSync(join(await files.dir(), 'top'), 0o666)
    const task = await (await open()).prepareTask({
      name,
      files,
      environment: contained ? { user: 'agent' } : undefined,
    })
    const startDir = await tempTree()
    await using first = await task.start({})
    await first.copyOut('work', startDir)
    // What an image got within the last second counts as touched, which would hide a change that is missed.
    await setTimeout(1000)

    /** Runs the script, and checks that its changes make the same tree in a fresh sandbox. */
    return async (script) => {
      const [agent, checker] = await Promise.all([task.start({}), task.start({})])
      try {
        await sh(agent, script)
        const dir = await tempTree()
        const changes = await agent.copyChanges(startDir, dir)
        await checker.remove('work', changes.removed)
        await checker.copyIn(dir, 'work')
        const listed = readdirSync(dir, { recursive: true, withFileTypes: true }).filter((it) => !it.isDirectory())
        if (changes.omitted.length === 0)
          expect((await sh(checker, DESCRIBE)).out).toBe((await sh(agent, DESCRIBE)).out)
        return { ...changes, files: listed.map((it) => join(it.parentPath, it.name).slice(dir.length + 1)).sort() }
      } finally {
        await Promise.all([agent.stop(), checker.stop()])
      }
    }
  }

  it('finds every change and nothing else, whatever its name, size and time', async () => {
    const changesOf = await prepared()
    expect(await changesOf('touch top .cache/kept; echo x >> b/x; printf uno > b/x; cat a/x')).toEqual({
      files: [],
      times: ['.cache/kept', 'b/x', 'top'].map((path) => [path, expect.any(Number)]),
      removed: [],
      grownBytes: 0,
      omitted: [],
    })
    const disguised = (file) => `cp -p ${file} ~/was; printf new > ${file}; touch -r ~/was ${file}`
    const script = `${disguised('node_modules/dep/index.js')}; mkdir -p venv/lib; echo 12345 > venv/lib/new
      rm -r b; chmod +x a/deep/x; rm top; mkdir top; ln -sfn a/deep link`
    expect(await changesOf(script)).toEqual({
      files: ['a/deep/x', 'link', 'node_modules/dep/index.js', 'venv/lib/new'],
      removed: ['b', 'top'],
      grownBytes: 6 - 9,
      omitted: [],
    })
    expect((await changesOf('mv a c; mv b a; mv c b')).files).toEqual(['a/deep/x', 'a/x', 'b/deep/x', 'b/x'])
  })

  it('tells what a limit cut from what holds no data, and sees a tree that is gone', async () => {
    const changesOf = await prepared()
    expect(await changesOf('truncate -s 2G a/deep/huge; rm top; mkfifo top')).toMatchObject({
      removed: ['top'],
      grownBytes: 2 ** 31 - 3,
      omitted: [
        { path: 'top', cut: false },
        { path: 'a/deep/huge', cut: true },
      ],
    })
    const { removed } = await changesOf('rm -r "$LAB_WORK"/{*,.cache}; cd /; rmdir "$LAB_WORK"')
    expect(removed).toEqual(['.cache', 'a', 'b', 'link', 'node_modules', 'top'])
  })

  it('gives a fresh sandbox the same tree after any edits', async () => {
    const changesOf = await prepared()
    const path = fc.constantFrom('a', 'b', 'a/x', 'b/x', 'a/deep', 'b/deep/x', 'link', 'link/x', 'top', 'new', 'a/new')
    const edit = fc.oneof(
      fc.tuple(fc.constantFrom('rm -rf', 'mkdir -p', 'printf two >', 'chmod 750', 'touch'), path),
      fc.tuple(fc.constantFrom('mv -T', 'cp -aT', 'ln -sfT', 'ln -fT'), path, path),
    )
    await fc.assert(
      fc.asyncProperty(fc.array(edit, { minLength: 8, maxLength: 20 }), async (edits) => {
        expect((await changesOf(edits.map((words) => words.join(' ')).join('\n'))).omitted).toEqual([])
      }),
      { seed: 7, numRuns: 6, endOnFailure: true },
    )
  })
})
