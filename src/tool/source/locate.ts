import { statSync } from 'node:fs'
import { join, resolve } from 'node:path'
import { LabError } from '../../util/errors.ts'
import { once } from '../../util/memoize.ts'
import type { Manifest } from '../manifest.ts'
import type { Tool } from '../tool.ts'
import type { LabPlaces } from './inputs.ts'

/** The folder that a tool's own `source` names. `rival` is another way of building that the tool has too. */
export function sourceDirOf({ source, command }: Manifest, toolDir: string, rival: unknown): string | undefined {
  if (!source) return undefined
  const refuse = (cause: string): never => {
    throw new LabError('BAD_TOOL', `${join(toolDir, 'tool.json')}: field "source": ${cause}`)
  }
  const dir = resolve(toolDir, source.path)
  if (rival) refuse('the tool also has a "package" or a Dockerfile. Keep one of them.')
  if (!statSync(dir, { throwIfNoEntry: false })?.isDirectory()) {
    refuse(`there is no folder ${dir}. "path" starts from the tool's folder.`)
  }
  if (command && (source.build || source.ship || source.bin || source.check)) {
    refuse('a "command" runs in place and is not built. Keep only "path" and "ignore", or write an adapter.sh.')
  }
  if (!command && Object.keys(source.bin ?? {}).length === 0) {
    refuse('"bin" has to name the program for the adapter, as in { "my-agent": "dist/main.js" }.')
  }
  return dir
}

/** Its files are read on first use. */
export function withSource(tool: Tool, lab: LabPlaces): Tool {
  const { name, sourceDir, manifest } = tool
  const { source: field, command } = manifest
  if (!field || !sourceDir || command) return tool
  const source = once(async () => (await import('./read.ts')).readSource(name, sourceDir, field, lab))
  // A source that cannot be read is for the build to report.
  return { ...tool, source, inputs: () => source().then(({ id }) => id, String) }
}
