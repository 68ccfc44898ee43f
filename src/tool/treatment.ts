import { readFile, stat } from 'node:fs/promises'
import { join } from 'node:path'
import type { Entry } from '../util/folder.ts'

export const TREATED_AREAS = ['work', 'home'] as const

/** A file of a tool's `work/` or `home/`, which is laid into the sandbox. */
export interface TreatmentFile {
  area: (typeof TREATED_AREAS)[number]
  /** Below the area. */
  path: string
  /** As it was when the tool was loaded, so that an edit during a sweep changes none of its cases. */
  bytes: Buffer
  mode: number
}

/** A folder's own files, laid over those that it inherits. Links are followed. */
export async function readTreatment(
  find: (name: string) => Entry | undefined,
  inherited: readonly TreatmentFile[] = [],
): Promise<TreatmentFile[]> {
  const files = new Map(inherited.map((file) => [nameOf(file), file]))
  for (const area of TREATED_AREAS) {
    const folder = find(area)
    if (!folder?.isFolder) continue
    const { glob } = await import('tinyglobby')
    const ignore = ['**/.git/**', '**/.DS_Store', '**/.gitkeep']
    for (const path of (await glob('**', { cwd: folder.path, dot: true, ignore })).sort()) {
      const file = join(folder.path, path)
      files.set(nameOf({ area, path }), { area, path, bytes: await readFile(file), mode: (await stat(file)).mode })
    }
  }
  return [...files.values()]
}

export function nameOf({ area, path }: Pick<TreatmentFile, 'area' | 'path'>): string {
  return `${area}/${path}`
}
