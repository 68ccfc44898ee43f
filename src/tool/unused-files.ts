import { existsSync } from 'node:fs'
import { readdir } from 'node:fs/promises'
import { join } from 'node:path'
import { readText } from '../util/text.ts'
import type { Tool } from './tool.ts'

const KNOWN = /^(tool\.json|adapter\.sh|dockerfile|work|home|readme(\..*)?|\.(git\w*|dockerignore|ds_store))$/i
/** An adapter or a Dockerfile that takes the whole folder, or picks from it by a pattern or a variable. */
const TAKES_ANY = /LAB_TOOL[}"]*(\/\.?"?)?(\s|$)|LAB_TOOL[}"]*\/\S*[*$]|^\s*(COPY|ADD)\s+(--\S+\s+)*(\.\/?\s|\S*\*)/im

/** A warning for each file or folder of a variant that nothing names. It was probably meant as a treatment. */
export async function unusedFiles({ name, manifest, dirs, dockerfile, files, sourceDir }: Tool): Promise<string[]> {
  const own = dirs.at(-1)
  if (!own || !manifest.extends || manifest.command || sourceDir?.startsWith(own)) return []
  const readers = [pathsIn(files?.['adapter.sh']), JSON.stringify(manifest), dockerfile && (await readText(dockerfile))]
  if (readers.some((text) => text && TAKES_ANY.test(text))) return []

  const unused = new Set((await Promise.all(dirs.map((dir) => readdir(dir)))).flat().filter((it) => !KNOWN.test(it)))
  // A file that is used may name others.
  for (const text of readers) {
    for (const entry of [...unused].filter((entry) => text?.includes(entry))) {
      unused.delete(entry)
      for (const dir of dirs) readers.push(await readText(join(dir, entry)).catch(() => undefined))
    }
  }
  const fix = 'To give it to the agent, move it into work/ or home/ there.'
  return [...unused]
    .filter((entry) => existsSync(join(own, entry)))
    .map((entry) => `Nothing uses ${entry} in the folder of ${name}, ${own}. ${fix}`)
}

/** An adapter names other files too, such as the agent's own settings. In doubt, all its text counts. */
function pathsIn(adapter = ''): string {
  const paths = /LAB_TOOL[}"]*\/\S+/g
  const otherwise = /LAB_TOOL|BASH_SOURCE|\$\{?0|\/tool\b/.test(adapter.replace(paths, ''))
  return otherwise ? adapter : (adapter.match(paths) ?? []).join('\n')
}
