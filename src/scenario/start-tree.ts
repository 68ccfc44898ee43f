import { existsSync } from 'node:fs'
import { chmod, cp, mkdir, writeFile } from 'node:fs/promises'
import { basename, dirname, join, relative, sep } from 'node:path'
import { commitAfresh } from './git/fresh-commit.ts'
import { checkOut, type Repo } from './git/history.ts'
import { scriptsIn } from './own-files.ts'

/** The generated files lie over the fixtures, whose scripts are made runnable, and both over the repository. */
export async function layOutTree(
  dir: string,
  fixtures: string | undefined,
  files: Record<string, string | Uint8Array>,
  repo?: Repo & { cacheDir: string },
): Promise<void> {
  const nested: string[] = []
  if (fixtures) {
    await cp(`${fixtures}${sep}`, dir, {
      recursive: true,
      verbatimSymlinks: true,
      filter(path) {
        if (basename(path) !== '.git') return true
        const folder = relative(fixtures, dirname(path))
        // A submodule's `.git` is a file, and it becomes a part of the repository around it.
        const isRepository = existsSync(join(path, 'HEAD'))
        if (isRepository && folder && !folder.split(sep).includes('node_modules')) nested.push(folder)
        return false
      },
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
  // The repository comes last, so that nothing is written through a link of its own.
  if (repo) await checkOut(dir, repo, repo.cacheDir)
  else if (fixtures && existsSync(join(fixtures, '.git'))) await commitAfresh(dir, fixtures, Object.keys(files))
  for (const folder of nested.sort()) {
    const generated = Object.keys(files).map((name) => relative(folder, name))
    await commitAfresh(join(dir, folder), join(fixtures ?? '', folder), generated)
  }
}
