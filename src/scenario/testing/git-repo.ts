import { execFileSync } from 'node:child_process'
import { tempTree } from './temp-tree.ts'

const IDENTITY = ['AUTHOR', 'COMMITTER'].flatMap((role) => [
  [`GIT_${role}_NAME`, 'test'],
  [`GIT_${role}_EMAIL`, 'test@localhost'],
])

/** Runs a bash script in a folder, with a git that has no settings but a name, and gives what it printed. */
export function inShell(cwd: string, script: string): string {
  const env = { PATH: process.env.PATH, GIT_CONFIG_NOSYSTEM: '1', ...Object.fromEntries(IDENTITY) }
  return execFileSync('bash', ['-ec', script], { cwd, env, encoding: 'utf8', stdio: 'pipe', maxBuffer: 2 ** 26 }).trim()
}

/** A new repository, after a script has run in it. `save MESSAGE` there commits everything. */
export async function gitRepo(script: string, files = {}): Promise<string> {
  const dir = await tempTree(files)
  inShell(dir, `git init -qb main; save() { git add -A; git commit -qm "$1"; }\n${script}`)
  return dir
}
