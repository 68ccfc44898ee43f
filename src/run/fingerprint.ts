import { createHash } from 'node:crypto'
import { readFileSync } from 'node:fs'
import { readdir, stat } from 'node:fs/promises'
import { dirname, join, relative } from 'node:path'
import { fileURLToPath } from 'node:url'
import type { Scenario } from '../scenario/scenario.ts'
import type { Tool } from '../tool/tool.ts'
import { digest } from '../util/digest.ts'
import { filesBelow } from '../util/folder.ts'
import { memoize, once } from '../util/memoize.ts'

/** Of names and contents alone, so that it is the same in every clone. */
const digestPath = memoize(async (path: string): Promise<string> => {
  const found = await stat(path).catch(() => undefined)
  if (!found) return ''
  const files = found.isDirectory() ? filesBelow(path) : [path]
  const hash = createHash('sha256')
  // For hundreds of small files, the synchronous calls are several times quicker.
  for (const file of files.sort()) hash.update(`${relative(path, file)}\0`).update(readFileSync(file))
  return hash.digest('hex').slice(0, 16)
})

export const harnessFingerprint: () => Promise<string> = once(() =>
  digestPath(fileURLToPath(new URL('..', import.meta.url))),
)

export const toolFingerprint: (tool: Tool) => Promise<string> = memoize(async ({ dirs, manifest, files }: Tool) =>
  digest([await Promise.all(dirs.map(digestPath)), manifest, files]),
)

/** Covers what scenarios share as well: the folders beside it whose names start with `_`, and `webroot`. */
export const scenarioFingerprint: (scenario: Scenario) => Promise<string> = memoize(
  async ({ id, path, prompts }: Scenario) => {
    const parent = dirname(path)
    const siblings = await readdir(parent).catch(() => [])
    const shared = siblings.filter((name) => name.startsWith('_')).map((name) => join(parent, name))
    const paths = [path, ...shared.sort(), join(dirname(parent), 'webroot')]
    return digest([id, prompts, path && (await Promise.all(paths.map(digestPath)))])
  },
)
