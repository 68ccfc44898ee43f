import { readdirSync, statSync } from 'node:fs'
import { join } from 'node:path'
import { digest } from '../../util/digest.ts'
import { digestPath } from '../../util/digest-path.ts'
import type { Entry } from '../../util/folder.ts'
import { gitText } from '../git/git.ts'

/** For a folder that git tracks, the commit. Each task's own fingerprint covers its contents in any case. */
export async function revisionOf({ path, isFolder }: Entry): Promise<string> {
  if (!isFolder) return `sha256:${digestPath(path)}`
  const ask = (...args: string[]): Promise<string> => gitText(path, args, { asUser: true }).catch(() => '')
  if (!(await ask('ls-tree', '--name-only', 'HEAD'))) return `listing:${digest(listing(path))}`
  const changes = await ask('--no-optional-locks', 'status', '--porcelain', '--', '.')
  return `${await ask('rev-parse', 'HEAD')}${changes && '-dirty'}`
}

/** Names and sizes, since reading a large set whole would take longer than running one of its tasks. */
function listing(dir: string): unknown[] {
  return readdirSync(dir, { withFileTypes: true })
    .filter(({ name }) => !['.git', '.lab', 'node_modules'].includes(name))
    .sort((a, b) => (a.name < b.name ? -1 : 1))
    .map((entry) => {
      const path = join(dir, entry.name)
      return [entry.name, entry.isDirectory() ? listing(path) : entry.isFile() && statSync(path).size]
    })
}
