import { existsSync } from 'node:fs'
import { cp, mkdir, rename, rm } from 'node:fs/promises'
import { join } from 'node:path'
import { digest } from '../../util/digest.ts'
import { withLock } from '../../util/lock.ts'
import { git, gitText } from './git.ts'
import { findSource, type Source } from './source.ts'

export interface Repo {
  /** A git URL, or the absolute path of a repository or a bundle. */
  location: string
  commit: string
}

/** Makes `dir` a checkout of the commit, with its history and nothing later. Files that are there already stay. */
export async function checkOut(dir: string, repo: Repo, cacheDir: string): Promise<void> {
  await cp(await cachedHistory(repo, cacheDir), join(dir, '.git'), { recursive: true })
  // An index that is only read from a tree has no times or inodes in it, so it is the same every time.
  await git(dir, ['read-tree', 'HEAD'])
  await git(dir, ['checkout-index', '-z', '--stdin'], { input: await git(dir, ['ls-files', '-z', '--deleted']) })
}

async function cachedHistory({ location, commit }: Repo, cacheDir: string): Promise<string> {
  const name = `history-${digest([location, commit])}`
  const history = join(cacheDir, 'repos', name)
  if (existsSync(history)) return history
  await withLock({ cacheDir, name, onWait() {} }, async () => {
    if (existsSync(history)) return
    const source = await findSource(location, commit, cacheDir)
    const draft = `${history}.draft`
    await rm(draft, { recursive: true, force: true })
    await mkdir(draft, { recursive: true })
    await copyHistory(source, draft)
    await rename(join(draft, '.git'), history)
    await rm(draft, { recursive: true })
  })
  return history
}

/** A fetch brings only what the commit reaches, where a clone would bring the fix as well. */
async function copyHistory({ gitDir, commit }: Source, dir: string): Promise<void> {
  const format = commit.length === 64 ? 'sha256' : 'sha1'
  await git(dir, ['init', '--template=', '--initial-branch=main', `--object-format=${format}`])
  const flags = ['--quiet', '--keep', '--no-tags', '--no-write-fetch-head', '--update-shallow', '--update-head-ok']
  const config = ['-c', 'protocol.version=2', '-c', 'core.logAllRefUpdates=false']
  await git(dir, [...config, 'fetch', ...flags, '--', gitDir, `${commit}:refs/heads/main`], { asUser: true })

  // Builds take their version from tags. These are plain ones, since a tag's own object may be younger than the commit.
  const fields =
    '--format=create %(refname) %(if)%(*objectname)%(then)%(*objectname)%(else)%(objectname)%(end)^{commit}'
  const list = ['--git-dir=.', 'for-each-ref', `--merged=${commit}`, fields, 'refs/tags']
  const tags = (await gitText(gitDir, list, { asUser: true })).split('\n').filter(Boolean)
  await git(dir, ['update-ref', '--stdin'], { input: tags.map((line) => `${line}\n`).join('') })
  await git(dir, ['pack-refs'])
}
