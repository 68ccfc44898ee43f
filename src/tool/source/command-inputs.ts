import { createHash, randomUUID } from 'node:crypto'
import { existsSync, readFileSync, statSync } from 'node:fs'
import { dirname, isAbsolute, join, resolve } from 'node:path'
import pMap from 'p-map'
import { digest } from '../../util/digest.ts'
import type { Tool } from '../tool.ts'
import { type LabPlaces, listInputs, within } from './inputs.ts'
import { isReport } from './is-report.ts'

/** Where shards' results are usually gathered. */
const BLOBS = '/blobs'
const PROJECT_FILES = ['package.json', 'pyproject.toml', 'go.mod', 'Cargo.toml', '.git']
const MAX_DIGEST_BYTES = 16 * 2 ** 20

/**
 * A digest of what a `command` may run or load: its `source`, or else the whole project, and the folders of the files
 * that it names, which may be a build's ignored output. What cannot be read counts as changed.
 */
export async function digestCommand({ manifest, sourceDir }: Tool, cwd: string, lab: LabPlaces): Promise<string> {
  const { command = [], source } = manifest
  const named = command
    .filter((word, at) => at > 0 || !isAbsolute(word) || within(word, lab.root))
    .map((word) => resolve(cwd, word))
    .filter((path) => existsSync(path) && statSync(path).isFile())
  const top = sourceDir ?? lab.root
  const others = named.flatMap((file) => (within(file, lab.root) ? dirname(file) : (projectOf(file) ?? [])))
  const digestFolder = async (dir: string): Promise<unknown> => {
    const names = await listInputs(dir, source?.ignore ?? (source ? [] : [BLOBS]), lab)
    const digests = await pMap(names, (name) => digestInput(dir, name), { concurrency: 16 })
    return digests.filter(Boolean)
  }
  const folders = new Set([top, ...others.filter((dir) => dir !== lab.root)])
  return Promise.all([...folders].map(digestFolder)).then(digest, () => randomUUID())
}

async function digestInput(dir: string, name: string): Promise<unknown> {
  const path = join(dir, name)
  if (await isReport(path)) return undefined
  const { size, mtimeMs } = statSync(path)
  return [name, size > MAX_DIGEST_BYTES ? mtimeMs : createHash('sha256').update(readFileSync(path)).digest('hex')]
}

function projectOf(path: string): string | undefined {
  const dir = dirname(path)
  if (dir === path) return undefined
  return PROJECT_FILES.some((name) => existsSync(join(dir, name))) ? dir : projectOf(dir)
}
