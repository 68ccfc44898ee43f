import { expect, it } from 'vitest'
import { parse } from 'yaml'
import { packageRoot } from '../../src/util/package-root.ts'
import { bareProject } from './testing/project.ts'

// That the new project runs and type-checks is for test/package, where the package is installed.

it('makes a project in a new folder, depending on this copy of the package', async () => {
  const project = bareProject()
  const { exitCode, stdout } = await project.lab(['init', 'new é'])

  expect(exitCode).toBe(0)
  expect(stdout).toContain('\n  npm install\n')
  expect(JSON.parse(project.read('new é/package.json')).devDependencies['vitest-agent-lab']).toBe(`file:${packageRoot}`)
  expect(project.read('new é/vitest.config.ts')).toContain('labProject(')
  expect(project.read('new é/scenarios/sort-names/prompt.txt')).toContain('names.txt')
})

it('changes and shadows nothing of an existing project, and says what is left to do', async () => {
  const files = {
    'package.json': '{}',
    'vite.config.js': 'export default {}',
    'tsconfig.json': '{}',
    '.gitignore': '\uFEFF/.lab\r\n',
    'scenarios/sort-names/check.sh': 'true',
  }
  const project = bareProject(files)
  const { exitCode, stdout } = await project.lab(['init'])

  expect(exitCode).toBe(0)
  for (const [path, text] of Object.entries(files)) expect(project.read(path)).toBe(text)
  expect(['vitest.config.mts', 'vitest.config.ts', 'scenarios/sort-names/scenario.ts'].filter(project.exists)).toEqual(
    [],
  )
  expect(stdout).toContain('to test.projects in vite.config.js')
  expect(stdout).toContain('Add to .gitignore: .env\n')
})

it('adds only the gate to a project that has scenarios, at the top of its repository', async () => {
  const project = bareProject({
    '.git/HEAD': '',
    'pnpm-lock.yaml': '',
    'evals: é/package.json': '{ "devDependencies": { "vitest-agent-lab": "file:../../lab.tgz" } }',
    'evals: é/scenarios/own/prompt.txt': 'Do it.',
  })
  const { stdout } = await project.lab(['init', 'evals: é', '--github'])
  const { gate } = parse(project.read('.github/workflows/agent-lab.yml')).jobs

  expect(stdout.match(/^Created.*/gm)).toEqual(['Created ../.github/workflows/agent-lab.yml'])
  expect(stdout).toMatch(/a git URL that GitHub can reach.*commit lab-baseline\.json/s)
  expect(gate.defaults.run['working-directory']).toBe('evals: é')
  expect(gate.steps).toContainEqual({ run: expect.stringContaining('pnpm install') })

  project.write({ '.github/workflows/agent-lab.yml': 'edited' })
  expect((await project.lab(['init', 'evals: é', '--github'])).stdout).toMatch(/^Kept/)
  expect(project.read('.github/workflows/agent-lab.yml')).toBe('edited')
})
