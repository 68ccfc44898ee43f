import { execFile } from 'node:child_process'
import { existsSync } from 'node:fs'
import { cp, mkdir, writeFile } from 'node:fs/promises'
import { basename, dirname, join, resolve, sep } from 'node:path'
import { promisify } from 'node:util'
import { LabError } from '../errors.ts'
import type { ScenarioOptions } from './types.ts'

/** Copies the fixtures, then writes the generated files over them. */
export async function layOutTree(
  dir: string,
  fixtures: string | undefined,
  files: ScenarioOptions['files'],
): Promise<void> {
  if (fixtures) {
    await cp(`${fixtures}${sep}`, dir, {
      recursive: true,
      verbatimSymlinks: true,
      filter: (path) => basename(path) !== '.git',
    })
  }
  for (const [name, content] of Object.entries(files?.() ?? {})) {
    const path = resolve(dir, name)
    if (!path.startsWith(dir + sep)) {
      throw new LabError('BAD_SCENARIO', `field "files": "${name}" is outside the work tree. Use a relative path.`)
    }
    await mkdir(dirname(path), { recursive: true })
    await writeFile(path, content)
  }
  if (fixtures && existsSync(join(fixtures, '.git'))) await commitAfresh(dir)
}

/** A repository's history, tags or reflog may hold the fix, so the agent gets a new one with a single commit. */
async function commitAfresh(dir: string): Promise<void> {
  const author = { NAME: 'agent-lab', EMAIL: 'agent-lab@localhost', DATE: '2026-01-01T00:00:00Z' }
  const identity = Object.entries(author).flatMap(([key, value]) => [
    [`GIT_AUTHOR_${key}`, value],
    [`GIT_COMMITTER_${key}`, value],
  ])
  const env = { PATH: process.env.PATH, GIT_CONFIG_NOSYSTEM: '1', ...Object.fromEntries(identity) }
  for (const args of [
    ['init', '--template=', '--initial-branch=main'],
    ['add', '--all'],
    ['commit', '--allow-empty', '--message=Start'],
  ]) {
    await promisify(execFile)('git', args, { cwd: dir, env })
  }
}
