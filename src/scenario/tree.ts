import type { Stats } from 'node:fs'
import { readdir, readFile } from 'node:fs/promises'
import { join, posix } from 'node:path'
import { codeOf, LabError, messageOf } from '../errors.ts'
import { decodeText } from '../text.ts'
import { brief, CheckFailure } from './check-failure.ts'
import { locate } from './locate.ts'
import type { Tree } from './types.ts'

const MAX_FILE_MIB = 32
const UNREACHABLE = { missing: 'nothing', outside: 'a path that leads outside the tree', loop: 'a loop of links' }

export interface TreeOptions {
  /** Who made the tree. What is wrong with the scenario's own files is a `LabError`, not the agent's failure. */
  author?: 'agent' | 'scenario'
}

/** Reads a folder that no longer changes, without leaving it and without opening anything but regular files. */
export function openTree(root: string, { author = 'agent' }: TreeOptions = {}): Tree {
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

  async function find(path: string, expected: string): Promise<{ path: string; stats: Stats }> {
    const location = await permitted(path, locate(root, path))
    if (location.kind !== 'found') throw fault(path, expected, UNREACHABLE[location.kind])
    const received = describe(location.stats)
    if (received !== expected) throw fault(path, expected, received)
    return location
  }

  async function bytes(path: string): Promise<Buffer> {
    const file = await find(path, 'a file')
    if (file.stats.size > MAX_FILE_MIB * 2 ** 20) {
      throw fault(path, `at most ${MAX_FILE_MIB} MiB`, `${file.stats.size} bytes`)
    }
    return permitted(path, readFile(file.path))
  }

  async function text(path: string): Promise<string> {
    return decodeText(await bytes(path))
  }

  async function collect(dir: string, prefix: string, paths: string[]): Promise<string[]> {
    for (const entry of await permitted(prefix, readdir(dir, { withFileTypes: true }))) {
      const path = posix.join(prefix, entry.name)
      if (entry.isDirectory()) await collect(join(dir, entry.name), path, paths)
      else paths.push(path)
    }
    return paths
  }

  return {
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
      const { kind } = await permitted(path, locate(root, path))
      if (kind === 'outside' || kind === 'loop') throw fault(path, 'a file, a folder or nothing', UNREACHABLE[kind])
      return kind === 'found'
    },
    async files(folder = '.') {
      return (await collect((await find(folder, 'a folder')).path, folder, [])).sort()
    },
  }
}

/** The lines that are not blank, trimmed. */
export function nonBlankLines(text: string): string[] {
  return text
    .split('\n')
    .map((line) => line.trim())
    .filter(Boolean)
}

function describe(stats: Stats): string {
  if (stats.isFile()) return 'a file'
  return stats.isDirectory() ? 'a folder' : 'a pipe, socket or device'
}
