import { execFile } from 'node:child_process'
import { existsSync } from 'node:fs'
import { chmod, cp, mkdir, writeFile } from 'node:fs/promises'
import { basename, dirname, join, sep } from 'node:path'
import { promisify } from 'node:util'
import { scriptsIn } from './own-files.ts'

/** Copies the fixtures, makes their scripts runnable, then writes the generated files over them. */
export async function layOutTree(
  dir: string,
  fixtures: string | undefined,
  files: Record<string, string | Uint8Array>,
): Promise<void> {
  if (fixtures) {
    await cp(`${fixtures}${sep}`, dir, {
      recursive: true,
      verbatimSymlinks: true,
      filter: (path) => basename(path) !== '.git',
    })
    for (const [name, text] of Object.entries(await scriptsIn(dir))) {
      await chmod(join(dir, name), 0o755)
      await writeFile(join(dir, name), text)
    }
  }
  for (const [name, content] of Object.entries(files)) {
    await mkdir(dirname(join(dir, name)), { recursive: true })
    await writeFile(join(dir, name), content)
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
