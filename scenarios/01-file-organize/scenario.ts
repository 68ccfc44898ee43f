import { basename, extname } from 'node:path/posix'
import { expect } from 'vitest'
import { defineScenario } from 'vitest-agent-lab'
import { pile } from './pile.ts'

export default defineScenario({
  description: 'Move 80 awkwardly named files into a folder per extension',
  tags: ['files'],
  files: pile,
  async check(attempt) {
    const { start, work } = attempt
    const sorted = new Set<string>()
    for (const source of await start.files('inbox')) {
      const target = `inbox/${extname(source).slice(1).toLowerCase() || 'other'}/${basename(source)}`
      await expect(attempt).toHaveFile(target)
      const [before, after] = [await start.bytes(source), await work.bytes(target)]
      expect(after.toString('hex'), `the bytes of ${target}`).toBe(before.toString('hex'))
      sorted.add(target)
    }
    const stray = (await work.files('inbox')).find((path) => !sorted.has(path))
    expect(stray, 'a file that does not belong in inbox/').toBeUndefined()
    await expect(attempt).toPassCommand('find inbox -type l', { title: 'links in inbox/', stdout: [] })
    return `${sorted.size} files are in their folders, intact`
  },
})
