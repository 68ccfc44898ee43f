import { createHash } from 'node:crypto'
import { lstat, readdir, readFile, readlink } from 'node:fs/promises'
import { basename, dirname, join } from 'node:path'
import dockerignore from '@balena/dockerignore'
import { digest } from '../../util/digest.ts'
import { LabError, messageOf } from '../../util/errors.ts'
import { packageRoot } from '../../util/package-root.ts'
import { decodeText, readText } from '../../util/text.ts'
import type { Installable, ToolPackage } from '../types.ts'
import { copiedBy } from './dockerfile.ts'

export const BASE_REPOSITORY = 'agent-lab-base'
export const KIT_REPOSITORY = 'agent-lab-kit'
export const TOOL_REPOSITORY = 'agent-lab-tool-'
export const BASE_DIR: string = join(packageRoot, 'tools', 'base')

export interface ContextEntry {
  name: string
  type: 'file' | 'directory' | 'symlink'
  mode: number
  bytes?: Buffer
  linkname?: string
}

/** All that an image is built from. Its tag is a hash of the rest. */
export interface Recipe {
  tag: string
  path: string
  dockerfile: string
  context: ContextEntry[]
  /** Build arguments. */
  args?: Record<string, string>
  baseTag?: string
}

export function baseRecipe(): Promise<Recipe> {
  return readRecipe(BASE_REPOSITORY, join(BASE_DIR, 'Dockerfile'))
}

export async function kitRecipe(): Promise<Recipe> {
  return readRecipe(KIT_REPOSITORY, join(BASE_DIR, 'kit', 'Dockerfile'), {}, (await baseRecipe()).tag)
}

export async function packageRecipe({
  registry,
  name,
  version,
  check = '',
}: ToolPackage & { check?: string }): Promise<Recipe> {
  const args = { REGISTRY: registry, NAME: name, VERSION: version, CHECK: check }
  return readRecipe(toolRepository(name), join(BASE_DIR, 'package', 'Dockerfile'), args, (await kitRecipe()).tag)
}

/** Undefined for a tool without a Dockerfile. Variants that change no input share their parent's image. */
export async function toolRecipe(tool: Installable, base: Recipe): Promise<Recipe | undefined> {
  if (!tool.dockerfile) return undefined
  const args = tool.package && { VERSION: tool.package.version }
  return readRecipe(toolRepository(basename(dirname(tool.dockerfile))), tool.dockerfile, args, base.tag)
}

function toolRepository(name: string): string {
  const words = name
    .toLowerCase()
    .slice(0, 60)
    .match(/[a-z0-9]+/g) ?? ['unnamed']
  return `${TOOL_REPOSITORY}${words.join('-')}`
}

async function readRecipe(repository: string, path: string, args?: Recipe['args'], baseTag?: string): Promise<Recipe> {
  try {
    const dockerfile = await readText(path)
    const context = await readContext(dirname(path), copiedBy(dockerfile))
    const contents = context.map(({ bytes, ...entry }) => [
      entry,
      bytes && createHash('sha256').update(bytes).digest('hex'),
    ])
    const tag = `${repository}:${digest([dockerfile, contents, args, baseTag])}`
    return { tag, path, dockerfile, context, args, baseTag }
  } catch (error) {
    throw new LabError('BUILD_FAILED', `Could not read ${path} and the files that it copies: ${messageOf(error)}`)
  }
}

async function readContext(dir: string, isCopied: (name: string) => boolean): Promise<ContextEntry[]> {
  const rules = await readText(join(dir, '.dockerignore')).catch(() => '')
  const ignored = dockerignore.default({ ignorecase: false }).add(rules)
  const entries: ContextEntry[] = []
  const names = (await readdir(dir)).sort().filter(isCopied)
  for (const name of names) {
    const skip = ignored.ignores(name)
    // Only an exception can bring back something inside an ignored folder.
    if (skip && !/^\s*!/m.test(rules)) continue
    const path = join(dir, name)
    const stats = await lstat(path)
    if (stats.isDirectory()) for (const child of (await readdir(path)).sort()) names.push(`${name}/${child}`)
    if (skip) continue
    if (stats.isDirectory()) entries.push({ name, type: 'directory', mode: 0o755 })
    else if (stats.isSymbolicLink())
      entries.push({ name, type: 'symlink', mode: 0o777, linkname: await readlink(path) })
    else if (stats.isFile()) entries.push(fileEntry(name, await readFile(path), stats.mode))
  }
  return entries
}

/** A shell script saved on Windows has lost its run bit and gained line ends that its interpreter chokes on. */
function fileEntry(name: string, bytes: Buffer, mode: number): ContextEntry {
  const isScript = (name.endsWith('.sh') || decodeText(bytes.subarray(0, 5)).startsWith('#!')) && !bytes.includes(0)
  if (isScript) return { name, type: 'file', mode: 0o755, bytes: Buffer.from(decodeText(bytes)) }
  return { name, type: 'file', mode: mode & 0o100 ? 0o755 : 0o644, bytes }
}
