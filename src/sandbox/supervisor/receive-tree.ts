import { ProtocolError, type TreeEntry, type TreeLimits } from './protocol.ts'
import type { Reader } from './reader.ts'
import type { TreeWriter } from './tree-writer.ts'

/** Writes what `sendTree` sent, trusting none of it. Returns the closing message for the caller to validate. */
export async function receiveTree(
  reader: Reader,
  writer: TreeWriter,
  limits?: TreeLimits,
  onNames?: (folder: string, names: string[]) => Promise<void>,
): Promise<unknown> {
  await writer.folder('')
  for (let [entries, bytes] = [0, 0]; ; ) {
    const entry = await reader.message()
    if (!isEntry(entry)) throw new ProtocolError('an entry of a tree is malformed')
    if (entry.kind === 'end') return entry
    const size = entry.kind === 'file' ? entry.size : 0
    bytes += size
    if (entry.kind !== 'names') entries++
    if (limits && (entries > limits.entries || bytes > limits.totalBytes || size > limits.fileBytes)) {
      throw new ProtocolError('a tree is past its limits')
    }
    if (entry.kind === 'names') await onNames?.(entry.path, entry.names)
    else if (entry.kind === 'folder') await writer.folder(entry.path, entry.mode)
    else if (entry.kind === 'link') await writer.link(entry.path, entry.target)
    else await writer.file(entry, reader.pieces(size))
  }
}

/** A relative path that stays below its root. */
export function isInnerPath(path: unknown): path is string {
  return isName(path) && path.split('/').every((part) => part !== '' && part !== '.' && part !== '..')
}

function isName(value: unknown): value is string {
  return typeof value === 'string' && value !== '' && !value.includes('\0')
}

function isCount(value: unknown): boolean {
  return typeof value === 'number' && Number.isSafeInteger(value) && value >= 0
}

function isEntry(value: unknown): value is TreeEntry {
  const { kind, path, mode, size, mtimeMs, target, names }: Record<string, unknown> = Object(value)
  if (kind === 'end') return true
  if (kind === 'names') return (path === '' || isInnerPath(path)) && Array.isArray(names) && names.every(isName)
  if (!isInnerPath(path)) return false
  if (kind === 'link') return isName(target)
  return isCount(mode) && (kind === 'folder' || (kind === 'file' && isCount(size) && Number.isFinite(mtimeMs)))
}
