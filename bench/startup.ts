import { packageRoot } from '../src/util/package-root.ts'
import { type Figure, median } from './figure.ts'
import { benchProject } from './project.ts'

const ROUNDS = 11

export async function run(): Promise<Figure[]> {
  await using project = await benchProject({
    'vitest.config.ts': `import { defineConfig } from 'vitest/config'\nexport default defineConfig({ test: { include: ['empty.test.ts'] } })`,
    'empty.test.ts': `import { it } from 'vitest'\nit('does nothing', () => {})`,
  })
  const empty: number[] = []
  const control: number[] = []
  for (let round = 0; round <= ROUNDS; round++) {
    empty.push((await project.vitest()).ms)
    control.push((await project.vitest(['-t', 'bugfix'], { LAB_TOOLS: 'reference' }, packageRoot)).ms)
  }
  // The first round warms the caches.
  const [floor, ours] = [median(empty.slice(1)), median(control.slice(1))]
  const detail = `${Math.round(ours)} ms against ${Math.round(floor)} ms`
  return [{ name: 'one control case against an empty Vitest run', ratio: ours / floor, target: 2, detail }]
}
