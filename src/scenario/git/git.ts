import { execFile } from 'node:child_process'
import { promisify } from 'node:util'
import { codeOf, LabError } from '../../util/errors.ts'

/** Nothing may go on in the background, where it would change a tree that is being read. */
const CONFIG = ['gc.auto=0', 'maintenance.auto=false', 'core.fsmonitor=false'].flatMap((pair) => ['-c', pair])
/** What a git hook has set, to point at the repository that it runs in. */
const LOCATION = /^GIT_(DIR|WORK_TREE|INDEX_FILE|COMMON_DIR|NAMESPACE|PREFIX|\w*OBJECT_DIRECTOR\w+)$/
const AUTHOR = { NAME: 'agent-lab', EMAIL: 'agent-lab@localhost', DATE: '2026-01-01T00:00:00Z' }
const IDENTITY = Object.entries(AUTHOR).flatMap(([key, value]) => [
  [`GIT_AUTHOR_${key}`, value],
  [`GIT_COMMITTER_${key}`, value],
])

export interface GitOptions {
  input?: Buffer | string
  /** With the user's logins and settings. Otherwise git does the same on every machine. */
  asUser?: boolean
}

export async function git(cwd: string, args: readonly string[], { input, asUser }: GitOptions = {}): Promise<Buffer> {
  const variables = asUser
    ? [...Object.entries(process.env).filter(([name]) => !LOCATION.test(name)), ['GIT_TERMINAL_PROMPT', '0']]
    : [['PATH', process.env.PATH], ['GIT_CONFIG_NOSYSTEM', '1'], ...IDENTITY]
  const running = promisify(execFile)('git', ['-C', cwd, ...CONFIG, ...args], {
    env: Object.fromEntries(variables),
    encoding: 'buffer',
    maxBuffer: Number.POSITIVE_INFINITY,
  })
  running.child.stdin?.on('error', () => {}).end(input)
  try {
    return (await running).stdout
  } catch (error) {
    if (codeOf(error) === 'ENOENT') throw new LabError('NO_GIT', 'A repository needs git on this machine. Install it.')
    const said = String(Object(error).stderr).trim().slice(-2000)
    throw new LabError('GIT_FAILED', `git failed: ${said}`)
  }
}

export async function gitText(cwd: string, args: readonly string[], options?: GitOptions): Promise<string> {
  return (await git(cwd, args, options)).toString().trim()
}

/** For `catch`: a command that git refused gives undefined. */
export function ignoreRefusal(error: unknown): undefined {
  if (codeOf(error) !== 'GIT_FAILED') throw error
  return undefined
}
