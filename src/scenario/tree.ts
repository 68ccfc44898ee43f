import type { Stats } from 'node:fs'
import { readFile } from 'node:fs/promises'
import { posix } from 'node:path'
import type { TreeFolder } from '../results/tree-folder.ts'
import { codeOf, LabError, messageOf } from '../util/errors.ts'
import { decodeText } from '../util/text.ts'
import { brief, CheckFailure } from './check-failure.ts'
import { type Location, locate } from './locate.ts'
import type { Tree } from './types.ts'

const MAX_FILE_MIB = 32

/** What may be found at a path, in the words of a failure. */
export const FOUND = {
  file: 'a file',
  folder: 'a folder',
  special: 'a pipe, socket or device',
  missing: 'nothing',
  outside: 'a path that leads outside the tree',
  loop: 'a loop of links',
}

export interface TreeOptions {
  /** Who made the tree. What is wrong with the scenario's own files is a `LabError`, not the agent's failure. */
  author?: 'agent' | 'scenario'
}

/** Reads a folder that no longer changes, without leaving it and without opening anything but regular files. */
export function openTree(root: string | TreeFolder, { author = 'agent' }: TreeOptions = {}): Tree {
  function fault(path: string, expected: string, received: string): Error {
    const message = `${path}: expected ${expected}, received ${received}`
    if (author === 'agent') return new CheckFailure(message, expected, received)
    return new LabError('BAD_FIXTURE', `${message}. Add it to the scenario's fixtures, or correct the checker's path.`)
  }

  async function permitted<T>(path: string, reading: Promise<T>): Promise<T> {
    return reading.catch((error: unknown) => {
      throw codeOf(error) === 'EACCES' ? fault(path, 'permission to read', 'none') : error
    })
  }

  async function find(path: string, expected: 'file' | 'folder'): Promise<Location & { kind: 'found' }> {
    const location = await permitted(path, locate(root, path))
    if (location.kind === 'found' && kindOf(location.stats) === expected) return location
    throw fault(path, FOUND[expected], FOUND[location.kind === 'found' ? kindOf(location.stats) : location.kind])
  }

  async function bytes(path: string): Promise<Buffer> {
    const file = await find(path, 'file')
    if (file.stats.size > MAX_FILE_MIB * 2 ** 20) {
      throw fault(path, `at most ${MAX_FILE_MIB} MiB`, `${file.stats.size} bytes`)
    }
    return permitted(path, readFile(file.path))
  }

  async function text(path: string): Promise<string> {
    return decodeText(await bytes(path))
  }

  async function kind(path: string): ReturnType<Tree['kind']> {
    const location = await permitted(path, locate(root, path))
    if (location.kind === 'found') return kindOf(location.stats)
    if (location.kind === 'missing') return undefined
    throw fault(path, 'a file, a folder or nothing', FOUND[location.kind])
  }

  return {
    kind,
    bytes,
    text,
    async lines(path) {
      return nonBlankLines(await text(path))
    },
    async json(path) {
      const source = await text(path)
      try {
        return JSON.parse(source)
      } catch (error) {
        throw fault(path, 'JSON', `${brief(source)} (${brief(messageOf(error))})`)
      }
    },
    async exists(path) {
      return (await kind(path)) !== undefined
    },
    async files(folder = '.') {
      return permitted(folder, filesIn((await find(folder, 'folder')).folder, folder))
    },
  }
}

async function filesIn(folder: TreeFolder | undefined, prefix: string): Promise<string[]> {
  const paths: string[] = []
  for await (const entry of folder?.walk() ?? []) {
    if (!entry.folder) paths.push(posix.join(prefix, entry.path.slice(folder?.path.length)))
  }
  return paths.sort()
}

/** The lines that are not blank, trimmed. */
export function nonBlankLines(text: string): string[] {
  return text
    .split('\n')
    .map((line) => line.trim())
    .filter(Boolean)
}

function kindOf(stats: Stats): 'file' | 'folder' | 'special' {
  if (stats.isFile()) return 'file'
  return stats.isDirectory() ? 'folder' : 'special'
}
