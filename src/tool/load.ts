import { join } from 'node:path'
import { LabError, messageOf } from '../util/errors.ts'
import { type Entry, indexFolder } from '../util/folder.ts'
import { packageRoot } from '../util/package-root.ts'
import { readText } from '../util/text.ts'
import { validate } from '../util/validate.ts'
import { type Manifest, manifestSchema } from './manifest.ts'
import { sourceDirOf } from './source/locate.ts'
import type { Tool } from './tool.ts'
import { readTreatment } from './treatment.ts'
import { unusedFiles } from './unused-files.ts'

const CONFIG_WRITER = 'write-config.cjs'

/** Finds the tool that a variant extends, leaving out the folders already on the way there. */
export type FindParent = (name: string, seen: readonly string[], file: string) => Entry

/** Never throws: a folder that cannot be read gives a tool with a `problem`. */
export async function loadTool(folder: Entry, findParent: FindParent): Promise<Tool> {
  try {
    const tool = await readTool(folder, findParent, [])
    return { ...tool, warnings: await unusedFiles(tool) }
  } catch (error) {
    return { name: folder.name, manifest: manifestSchema.parse({}), dirs: [], problem: messageOf(error) }
  }
}

async function readTool({ name, path }: Entry, findParent: FindParent, seen: readonly string[]): Promise<Tool> {
  const find = await indexFolder(path)
  const file = find('tool.json')?.path
  const written = file ? await readManifest(file) : {}
  const own = validate(manifestSchema, written, file ?? path, 'BAD_TOOL')
  const trail = [...seen, path]
  const parent = own.extends
    ? await readTool(findParent(own.extends, trail, file ?? path), findParent, trail)
    : undefined
  const manifest = parent ? inherit(parent.manifest, own, Object.keys(written as object)) : own
  if (own.version && !manifest.package) {
    throw new LabError(
      'BAD_TOOL',
      `${file}: field "version": there is no package to change. Add "extends" or "package".`,
    )
  }

  const adapter = find('adapter.sh')
  if (!adapter && !parent && !own.command) {
    throw new LabError('BAD_TOOL', `${path} has no adapter.sh. Add one, or a tool.json that "extends" another tool.`)
  }
  const treatment = await readTreatment(find, parent?.treatment)
  if (manifest.command && parent && treatment.length > 0) {
    throw new LabError('BAD_TOOL', `${path} has work/ or home/, but a "command" has no sandbox to lay them into.`)
  }
  const dockerfile = find('Dockerfile')?.path
  if (dockerfile && !own.source) manifest.source = undefined
  const sourceDir = own.source ? sourceDirOf(manifest, path, own.package ?? dockerfile) : parent?.sourceDir
  return {
    name,
    ...(treatment.length > 0 && !manifest.command && { treatment }),
    manifest:
      own.version && manifest.package
        ? { ...manifest, package: { ...manifest.package, version: own.version } }
        : manifest,
    dirs: [...(parent?.dirs ?? []), path],
    ...(manifest.source ? { sourceDir } : { dockerfile: dockerfile ?? parent?.dockerfile }),
    files: adapter ? await adapterFiles(adapter.path) : parent?.files,
  }
}

async function adapterFiles(path: string): Promise<Record<string, string>> {
  const adapter = await readText(path)
  if (!adapter.includes(CONFIG_WRITER)) return { 'adapter.sh': adapter }
  return { 'adapter.sh': adapter, [CONFIG_WRITER]: await readText(join(packageRoot, 'tools', 'base', CONFIG_WRITER)) }
}

async function readManifest(file: string): Promise<unknown> {
  const text = await readText(file)
  try {
    return JSON.parse(text)
  } catch (error) {
    throw new LabError('BAD_TOOL', `${file} is not valid JSON in UTF-8: ${messageOf(error)}`)
  }
}

function inherit(parent: Manifest, own: Manifest, written: string[]): Manifest {
  const stated = Object.fromEntries(Object.entries(own).filter(([key]) => written.includes(key)))
  const released = own.version || own.package || own.source ? undefined : parent.released
  const replaced = own.source ? { package: undefined } : own.package && { source: undefined }
  return { ...parent, released, optional: undefined, ...replaced, ...stated, env: { ...parent.env, ...own.env } }
}
