import { readdirSync, readFileSync } from 'node:fs'
import { join } from 'node:path'
import { describe, expect, it } from 'vitest'
import { seeded } from '../scenarios/_shared/random.ts'
import { packageRoot } from '../src/package-root.ts'
import { stepsOf } from '../src/scenario/script.ts'

const read = (...path: string[]) => readFileSync(join(packageRoot, ...path), 'utf8')
const list = (...path: string[]) => readdirSync(join(packageRoot, 'scenarios', ...path))
const ids = list().filter((name) => /^\d\d-/.test(name))

it('ships fourteen scenarios', () => {
  expect(ids).toHaveLength(14)
})

it("draws the minimal standard generator's published 10,000th number", () => {
  const random = seeded(1)
  const draws = Array.from({ length: 10_000 }, () => random.int(0, 2 ** 31 - 2))
  expect(draws.at(-1)).toBe(399_268_537)
})

// `agent-lab verify` runs the controls. These keep them, and the page about them, complete.
describe.each(ids)('%s', async (id) => {
  const { options } = (await import(`../scenarios/${id}/scenario.ts`)).default

  it('has wrong answers that each state their reason, and a harmless variation', () => {
    expect(list(id, 'wrong').length).toBeGreaterThanOrEqual(3)
    for (const name of list(id, 'wrong')) expect(read('scenarios', id, 'wrong', name)).toMatch(/^# reason: \S/m)
    expect(list(id, 'right').length).toBeGreaterThanOrEqual(1)
  })

  it('can be played well within its turn limit', () => {
    const { length } = stepsOf(read('scenarios', id, 'solution.sh'))
    const turns = options.scripted?.plan ? 2 * length + 5 : length + 1
    expect(turns).toBeLessThanOrEqual((options.limits?.maxTurns ?? 12) / 2)
  })

  it('is documented with its needs and tags', () => {
    const row = read('docs/scenarios.md').match(new RegExp(`^\\| \`${id}\` .*`, 'm'))[0]
    const [needs, tags] = row.split('|').slice(4, 6)
    expect([needs.trim(), tags.trim()]).toEqual([options.needs?.join(', ') ?? '', options.tags.join(', ')])
  })
})
