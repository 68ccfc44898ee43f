import { execFile } from 'node:child_process'
import { mkdtemp, readdir, realpath, rm, stat } from 'node:fs/promises'
import { tmpdir } from 'node:os'
import { join, sep } from 'node:path'
import { promisify } from 'node:util'
import type { Settings } from '../../settings/settings.ts'
import { LabError, messageOf } from '../../util/errors.ts'

export type LabPlaces = Pick<Settings, 'root' | 'data' | 'cache' | 'tasks'>

/** Keys, installed dependencies, and what the lab itself writes. */
const NEVER = ['.git', '.env', '.env.*', 'node_modules', '.venv', '__pycache__', '.lab', '*.log', 'lab-baseline.json']

/**
 * The files that a program in a folder is made from, as sorted relative paths: those that git does not ignore, with
 * links followed. The lab's scenarios and results are left out, so that no checker or solution reaches an agent.
 */
export async function listInputs(dir: string, ignore: readonly string[], lab: LabPlaces): Promise<string[]> {
  const top = await realpath(dir)
  const tasks = lab.tasks && !lab.tasks.git ? [lab.tasks.path] : []
  const places = [lab.data, lab.cache, join(lab.root, 'scenarios'), join(lab.root, 'evals'), ...tasks]
  const barred = await Promise.all(places.map((place) => realpath(place).catch(() => place)))
  const isBarred = (path: string): boolean => barred.some((place) => within(path, place) && !within(top, place))

  async function below(folder: string, above: readonly string[], patterns: readonly string[]): Promise<string[]> {
    const found = await Promise.all(
      (await listedByGit(folder, patterns)).map(async (name) => {
        const real = await realpath(join(folder, name)).catch(() => undefined)
        if (!real || isBarred(real)) return []
        const stats = await stat(real)
        if (!stats.isDirectory()) return stats.isFile() ? [name] : []
        // A submodule, or a link to a folder.
        if (above.some((path) => within(path, real))) return []
        return (await below(real, [...above, real], NEVER)).map((path) => join(name, path))
      }),
    )
    return found.flat()
  }
  return (await below(top, [top], [...NEVER, ...ignore])).sort()
}

export function within(path: string, folder: string): boolean {
  return join(path, sep).startsWith(join(folder, sep))
}

async function listedByGit(dir: string, patterns: readonly string[]): Promise<string[]> {
  const excludes = patterns.map((pattern) => `--exclude=${pattern}`)
  const list = async (...repository: string[]): Promise<string[]> => {
    const [all, unwanted] = await Promise.all([
      git(dir, ...repository, 'ls-files', '-z', '--cached', '--others', '--exclude-standard', ...excludes),
      git(dir, ...repository, 'ls-files', '-z', '--cached', '--ignored', ...excludes),
    ])
    const dropped = new Set(unwanted)
    return [...new Set(all)].filter((name) => !dropped.has(name))
  }
  const tracked = await list().catch(() => [])
  if (tracked.length > 0 || (await readdir(dir)).length === 0) return tracked
  // No repository has the folder, so an empty one stands in to read its .gitignore files.
  const empty = await mkdtemp(join(tmpdir(), 'lab-source-'))
  try {
    await git(empty, 'init', '--quiet', '--bare')
    return await list(`--git-dir=${empty}`, '--work-tree=.')
  } catch (error) {
    throw new LabError('BAD_TOOL', `Listing the files of ${dir} takes git, which failed: ${messageOf(error)}`)
  } finally {
    await rm(empty, { recursive: true })
  }
}

async function git(cwd: string, ...args: string[]): Promise<string[]> {
  // In a hook, these would name another repository.
  const env = { ...process.env, GIT_DIR: undefined, GIT_WORK_TREE: undefined, GIT_INDEX_FILE: undefined }
  const { stdout } = await promisify(execFile)('git', args, { cwd, env, maxBuffer: 2 ** 28 })
  return stdout.split('\0').filter(Boolean)
}
