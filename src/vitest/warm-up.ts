import { join } from 'node:path'
import { setTimeout } from 'node:timers/promises'
import { glob } from 'tinyglobby'
import type { Reporter, TestProject } from 'vitest/node'
import type { Settings } from '../settings/settings.ts'

/** Long enough for Vitest to have started the worker. */
const HEAD_START_MS = 40

/** Vite is idle while the worker boots, so it transforms meanwhile the files that the worker is about to ask for. */
export function warmUp(lab: TestProject, { root, suite = '' }: Settings): Reporter {
  async function transformAll(matrix: string): Promise<void> {
    await setTimeout(HEAD_START_MS)
    const scenarios = await glob('*/scenario.ts', { cwd: join(root, 'scenarios', suite), absolute: true })
    for (const file of [...lab.config.setupFiles, matrix, ...scenarios]) {
      await lab.vite.environments.ssr.transformRequest(file)
    }
  }
  return {
    onTestRunStart(specifications) {
      const matrix = specifications.find(({ project }) => project === lab)
      // What is wrong with a file is for its import to report.
      if (matrix && !lab.vitest.config.mergeReports) transformAll(matrix.moduleId).catch(() => {})
    },
  }
}
