import { readdir } from 'node:fs/promises'
import { join, relative } from 'node:path'
import type { Sandbox } from '../sandbox/types.ts'
import { LabError } from '../util/errors.ts'
import { locate } from './locate.ts'

/**
 * Copies a stored work tree into a checker's sandbox, without the links that leave it. One of those could otherwise
 * answer with the checker's own expected output.
 */
export async function copyWork(sandbox: Sandbox, workDir: string): Promise<void> {
  await sandbox.copyIn(workDir, 'work')
  const leaving: string[] = []
  for (const path of await linksIn(workDir)) {
    const link = relative(workDir, path)
    if ((await locate(workDir, link)).kind === 'outside') leaving.push(link)
  }
  if (leaving.length === 0) return
  await sandbox.writeFiles('home', { '.links': leaving.join('\0') })
  const { exitCode, stderr } = await sandbox.exec({ argv: ['bash', '-c', 'xargs -0 rm -- < ~/.links'] })
  if (exitCode !== 0)
    throw new LabError('LINKS_KEPT', `Links that leave the tree could not be removed: ${stderr.bytes}`)
}

async function linksIn(dir: string): Promise<string[]> {
  const links: string[] = []
  for (const entry of await readdir(dir, { withFileTypes: true })) {
    if (entry.isSymbolicLink()) links.push(join(dir, entry.name))
    else if (entry.isDirectory()) links.push(...(await linksIn(join(dir, entry.name))))
  }
  return links
}
