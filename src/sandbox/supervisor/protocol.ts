// The supervisor is the one program that the harness starts in a sandbox. This folder is all of it, so nothing here
// may import anything but its siblings and Node's own modules.

export interface Setup {
  /** A port for each service, on loopback. 0 takes a free one. */
  ports: readonly number[]
  folders: readonly string[]
  /** In a container: the user who runs commands and owns their files. */
  uid?: number
  /** GNU time. */
  timeProgram?: string
}

export interface ExecRequest {
  argv: readonly string[]
  env: Readonly<Record<string, string>>
  cwd: string
  measure: boolean
}

/**
 * What opens a channel from the harness. `put` is followed by a tree, and `get` is answered by one. Ending the channel
 * of an `exec` stops the command. The supervisor opens a channel for each relayed connection, with the service's index.
 */
export type Request =
  ({ op: 'setup' } & Setup) | ({ op: 'exec' } & ExecRequest) | { op: 'put' | 'get'; dir: string } | { op: 'ping' }

export interface Omission {
  path: string
  reason: string
}

/** A tree is a series of these messages. A file's bytes follow its entry. */
export type TreeEntry =
  | { kind: 'folder'; path: string; mode: number }
  | { kind: 'file'; path: string; mode: number; mtimeMs: number; size: number }
  | { kind: 'link'; path: string; target: string }
  | { kind: 'end'; kb: number; omitted: Omission[] }

export interface TreeLimits {
  entries: number
  entriesPerFolder: number
  fileBytes: number
  totalBytes: number
  pathBytes: number
}

/** What may leave a sandbox in one copy. The supervisor keeps to them, and the harness checks that it did. */
export const TREE_LIMITS: TreeLimits = {
  entries: 20_000,
  entriesPerFolder: 10_000,
  fileBytes: 64 * 2 ** 20,
  totalBytes: 512 * 2 ** 20,
  pathBytes: 768,
}

/** Of each output stream, this much of the start is kept, and as much of the end. */
export const OUTPUT_EDGE_BYTES = 2 ** 20
export const MAX_CONNECTIONS = 256
export const HEARTBEAT_MS = 5000

/** The other side sent something that no supervisor or harness would. */
export class ProtocolError extends Error {}
