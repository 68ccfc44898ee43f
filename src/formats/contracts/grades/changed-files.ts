import { CheckFailure } from '../../../scenario/check-failure.ts'
import type { Attempt, Tree } from '../../../scenario/types.ts'
import { codeOf } from '../../../util/errors.ts'

export interface FileChange {
  path: string
  how: 'added' | 'removed' | 'changed'
}

/** How the work tree differs from the starting tree. A strict path must be a readable file at the start. */
export async function changedFiles(
  { start, work }: Attempt,
  isStrict: (path: string) => boolean,
): Promise<FileChange[]> {
  const [before, after] = [new Set(await start.files()), new Set(await work.files())]
  const changes: FileChange[] = [...after].filter((path) => !before.has(path)).map((path) => ({ path, how: 'added' }))
  for (const path of before) {
    if (!after.has(path)) {
      changes.push({ path, how: 'removed' })
      continue
    }
    const [old, now] = [await (isStrict(path) ? start.bytes(path) : bytesOf(start, path)), await bytesOf(work, path)]
    if (old && now ? !old.equals(now) : old !== now) changes.push({ path, how: 'changed' })
  }
  return changes
}

/** Undefined for what the tree will not read: a link to a folder or to nothing, or a file past its limit. */
export async function bytesOf(tree: Tree, path: string): Promise<Buffer | undefined> {
  return tree.bytes(path).catch((error: unknown) => {
    if (error instanceof CheckFailure || codeOf(error) === 'BAD_FIXTURE') return undefined
    throw error
  })
}
