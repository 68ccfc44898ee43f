import { availableParallelism } from 'node:os'
import { fileURLToPath, pathToFileURL } from 'node:url'
import { defineConfig, type Plugin } from 'vitest/config'
import { cachedBundle } from './src/vitest/bundle.ts'

// From the bundle, as the installed package gives it. Vite would compile the sources anew for every run.
const { labProject }: typeof import('./src/config.ts') = await import(
  `${pathToFileURL(await cachedBundle())}/config.mjs`
)

/** `-t pi` means the agent, not every unit test with "pi" in its name. Add `--project unit` to filter those. */
const onlyWhenAsked: Plugin = {
  name: 'unit-only-when-asked',
  configureVitest({ vitest, project }) {
    const { testNamePattern, tagsFilter } = vitest.config
    if ((testNamePattern || tagsFilter) && vitest.projects.length > 1) project.config.include = []
  },
}

export default defineConfig({
  test: {
    projects: [
      labProject(),
      {
        plugins: [onlyWhenAsked],
        resolve: { alias: { 'vitest-agent-lab': fileURLToPath(new URL('src/index.ts', import.meta.url)) } },
        test: {
          name: 'unit',
          include: ['{src,reporters,tools,test}/**/*.test.ts'],
          exclude: ['**/fixtures/**'],
          // Much of their time is spent waiting for containers and agents.
          maxWorkers: Math.max(2, availableParallelism() - 1),
          testTimeout: 600_000,
          hookTimeout: 900_000,
        },
      },
    ],
  },
})
