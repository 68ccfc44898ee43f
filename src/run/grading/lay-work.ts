import { readdir, readlink } from 'node:fs/promises'
import { posix } from 'node:path'
import { plainFolder } from '../../results/tree-folder.ts'
import { folderOf, type Work } from '../../results/tree-store.ts'
import type { Sandbox } from '../../sandbox/types.ts'
import { locate } from '../../scenario/locate.ts'
import { LabError } from '../../util/errors.ts'
import { mendLinks, mendModes } from './mend-copy.ts'

const LIST = '.links'

interface Start {
  dir: string
  /** The image is the task's own, so all that it holds is there to be used. */
  ownImage: boolean
}

/** Turns the starting tree of a fresh sandbox into what the agent left. */
export async function layWork(sandbox: Sandbox, work: Work, start: Start): Promise<void> {
  if (work.base !== start.dir) {
    await sandbox.remove('work', await readdir(start.dir))
    if (work.base) await sandbox.copyIn(work.base, 'work')
  }
  if (work.removed.length > 0) await sandbox.remove('work', work.removed)
  await sandbox.copyIn(work.dir, 'work')
  await sandbox.setTimes('work', work.times ?? [])
  const { leaving, moved } = await oddLinks(work, start.dir, sandbox.paths.work)
  await dropLinks(sandbox, leaving, start.ownImage)
  await mendLinks(sandbox, moved)
  await mendModes(sandbox, work.modes ?? [])
}

/** The agent's links that lead out of the tree, and those that lead into it where it no longer is, with their new targets. */
async function oddLinks(
  work: Work,
  startDir: string,
  workPath: string,
): Promise<{ leaving: string[]; moved: [string, string][] }> {
  const tree = folderOf(work)
  const { root = workPath } = work
  const [leaving, moved]: [string[], [string, string][]] = [[], []]
  for await (const { path, source, stats } of plainFolder(work.dir).walk()) {
    if (!stats.isSymbolicLink()) continue
    const target = await readlink(source)
    const below = `${target}/`.startsWith(`${root}/`) ? target.slice(root.length) : undefined
    if ((await locate(tree, path, root)).kind === 'outside') {
      const given = await readlink(posix.join(startDir, path)).catch(() => undefined)
      if (given !== target) leaving.push(path)
    } else if (below !== undefined && root !== workPath) moved.push([path, workPath + below])
  }
  return { leaving, moved }
}

/**
 * Such a link could answer with the checker's own expected output. That has yet to arrive, so a link stays if it leads
 * to a program, as a virtual environment's does, or to anything in the task's own image.
 */
async function dropLinks(sandbox: Sandbox, links: readonly string[], ownImage: boolean): Promise<void> {
  if (links.length === 0) return
  await sandbox.writeFiles('scenario', { [LIST]: links.map((link) => `./${link}\0`).join('') })
  const stays = ownImage ? '-e $link' : '-f $link && -x $link'
  const script = `while IFS= read -rd '' link; do [[ ${stays} ]] && printf y || printf n; done < "$LAB_SCENARIO/${LIST}"`
  const { stdout, stderr } = await sandbox.exec({ argv: [sandbox.bash, '-c', script] })
  const answers = stdout.bytes.toString()
  if (answers.length !== links.length) {
    throw new LabError('LINKS_KEPT', `The links that leave the tree could not be examined: ${stderr.bytes}`)
  }
  await sandbox.remove('scenario', [LIST])
  await sandbox.remove(
    'work',
    links.filter((_, index) => answers[index] !== 'y'),
  )
}
