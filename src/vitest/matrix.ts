import { describe } from 'vitest'
import { registerCase } from './case.ts'
import { lab } from './lab.ts'
import { type Block, planBlocks } from './plan.ts'

function registerSuite({ scenario: { grading }, tools, mustFail }: Block): void {
  const names = tools.map(({ name }) => name)
  if ('suite' in grading) {
    grading.suite(names)
    return
  }
  describe.each(names)('%s', (name) => {
    registerCase(mustFail?.has(name) ? 'fails' : 'passes', () => grading.check)
  })
}

lab().blocks = await planBlocks(lab().context, (path) => import(/* @vite-ignore */ path))

for (const block of lab().blocks) {
  const { id, tags } = block.scenario
  // Vitest's tag names cannot hold spaces or the operators of its filter.
  describe(id, { concurrent: true, tags: tags.map((tag) => tag.replace(/[\s()&|!*]/g, '-')) }, () => {
    if (block.label) describe(block.label, () => registerSuite(block))
    else registerSuite(block)
  })
}
