import { createHash } from 'node:crypto'
import { readFile, stat } from 'node:fs/promises'
import { join, posix } from 'node:path'
import pMap from 'p-map'
import type { SourceFile, ToolSource } from '../../sandbox/tool-source.ts'
import { digest } from '../../util/digest.ts'
import { LabError } from '../../util/errors.ts'
import { type LabPlaces, listInputs } from './inputs.ts'
import type { SourceField } from './schema.ts'

const MAX_MIB = 256

const plain = (path: string): string => posix.normalize(path).replace(/\/$/, '')

/** Read once and held, so that what is built is what the fingerprint names, whatever is edited meanwhile. */
export async function readSource(name: string, dir: string, field: SourceField, lab: LabPlaces): Promise<ToolSource> {
  const { build, ship = ['.'], bin = {}, ignore = [], check = 'true' } = field
  let left = MAX_MIB * 2 ** 20
  const read = async (path: string): Promise<SourceFile> => {
    const { size, mode } = await stat(join(dir, path))
    left -= size
    if (left >= 0) return { path, mode: mode & 0o100 ? 0o755 : 0o644, bytes: await readFile(join(dir, path)) }
    const fix = 'Name a smaller folder in "source", or leave files out with its "ignore".'
    throw new LabError('BAD_TOOL', `The source of ${name} in ${dir} passes ${MAX_MIB} MiB at ${path}. ${fix}`)
  }
  const own = await pMap(await listInputs(dir, ignore, lab), read, { concurrency: 16 })
  const programs = Object.entries(bin).map(([program, path]) => [program, plain(path)])
  const steps = JSON.stringify({ build, ship: ship.map(plain), bin: Object.fromEntries(programs) })
  const files = [
    { path: 'source.json', mode: 0o644, bytes: Buffer.from(steps) },
    ...own.map((file) => ({ ...file, path: `source/${file.path}` })),
  ]
  if (own.length === 0) throw new LabError('BAD_TOOL', `The source of ${name} has no files. Check ${dir}.`)
  const id = digest(
    files.map(({ path, mode, bytes }) => [path, mode, createHash('sha256').update(bytes).digest('hex')]),
  )
  return { name, id, files, check }
}
