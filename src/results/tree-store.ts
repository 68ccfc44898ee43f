import { existsSync } from 'node:fs'
import { readFile, rm } from 'node:fs/promises'
import { join } from 'node:path'
import * as z from 'zod'
import { isInnerPath } from '../sandbox/supervisor/receive-tree.ts'
import { LabError, messageOf } from '../util/errors.ts'
import { writeAtomically } from '../util/write-atomically.ts'
import { TreeFolder, type TreeLayers } from './tree-folder.ts'

const manifestSchema = z.object({
  /** In a packed attempt: the id of the starting tree, over which `changes/` is laid. */
  start: z
    .string()
    .regex(/^[0-9a-f]+$/)
    .optional(),
  removed: z.array(z.string()),
  /** What the agent left, but a limit kept from being stored. `.` stands for more than can be listed. */
  cut: z.array(z.object({ path: z.string(), reason: z.string() })),
  /** Paths with the modes that their stored copies lack, such as 0o400. */
  modes: z.array(z.tuple([z.string().refine(isInnerPath), z.int().min(0).max(0o7777)])).optional(),
  /** Files that the agent left with only a new modification time, in milliseconds. */
  times: z.array(z.tuple([z.string().refine(isInnerPath), z.number()])).optional(),
  /** Where the agent had the tree, if a link in it says so. */
  root: z.string().optional(),
})

/** `work.json`. An attempt that has a whole `work/` needs none. */
export type WorkManifest = z.output<typeof manifestSchema>

/** What an agent left: the whole of it in `dir`, or in `dir` what differs from the starting tree in `base`. */
export interface Work extends Omit<WorkManifest, 'start'> {
  dir: string
  base?: string
}

export const wholeDirOf = (attemptDir: string): string => join(attemptDir, 'work')
export const changesDirOf = (attemptDir: string): string => join(attemptDir, 'changes')

export function folderOf({ dir, base, removed, cut }: Work, onAbsence?: TreeLayers['onAbsence']): TreeFolder {
  // What the start has in the place of something that was cut is out of date.
  return new TreeFolder({ top: dir, base, removed: new Set([...removed, ...cut.map(({ path }) => path)]), onAbsence })
}

export function writeManifest(attemptDir: string, manifest: WorkManifest): Promise<void> {
  return writeAtomically(join(attemptDir, 'work.json'), `${JSON.stringify(manifest)}\n`)
}

/** `startDir` gives a folder that holds the starting tree with that id. */
export async function readWork(attemptDir: string, startDir: (id: string) => Promise<string>): Promise<Work> {
  const { start, ...rest } = await readManifest(join(attemptDir, 'work.json'))
  const dir = start ? changesDirOf(attemptDir) : wholeDirOf(attemptDir)
  if (!existsSync(dir)) throw new LabError('NO_WORK', `${dir} is gone.`)
  return { dir, base: start && (await startDir(start)), ...rest }
}

async function readManifest(path: string): Promise<WorkManifest> {
  if (!existsSync(path)) return { removed: [], cut: [] }
  try {
    return manifestSchema.parse(JSON.parse(await readFile(path, 'utf8')))
  } catch (error) {
    throw new LabError('NO_WORK', `${path} is damaged: ${messageOf(error)}`)
  }
}

/** A part of a tree or a log would pass for the whole, and may be what filled the disk. */
export async function wholeOrNothing<T>(dir: string, copying: Promise<T>): Promise<T> {
  try {
    return await copying
  } catch (error) {
    await rm(dir, { recursive: true, force: true })
    throw error
  }
}
