// The supervisor is the one program that the harness starts in a sandbox. This folder is all of it, so nothing here
// may import anything but its siblings and Node's own modules.

export interface Setup {
  /** They are made if they are missing, and so is the user's home. */
  folders: readonly string[]
  work: string
  /** The one of `folders` that every command may write to. */
  trace: string
  /** In a container the user's own is the default. */
  home?: string
  /** Where to look for bash. */
  path: string
  /** GNU time. */
  timeProgram?: string
  container?: Confinement
}

export interface Confinement {
  /** The folder of the programs that the supervisor runs, so that it needs none of the image's. */
  programs: string
  /** Who runs commands and owns their files: a name or a uid, with an optional `:group`. */
  user: string
  /** Root gets Docker's usual capabilities. Otherwise no command has any. */
  capable: boolean
}

export interface ExecRequest {
  argv: readonly string[]
  env: Readonly<Record<string, string>>
  cwd: string
  user?: string
  timeoutSeconds?: number
  measure: boolean
  keep: boolean
}

/** A port on loopback, whose connections go to the harness's service of that index. Port 0 takes a free one. */
export interface Listener {
  service: number
  address: string
  port: number
}

/**
 * What opens a channel from the harness. `put` is followed by a tree, and `get` and `changes` are answered by one.
 * Ending the channel of an `exec` stops the command. The channel of a `dial` is the connection itself.
 * The supervisor opens a channel for each relayed connection, with the service's index.
 */
export type Request =
  | ({ op: 'setup' } & Setup)
  | ({ op: 'exec' } & ExecRequest)
  | { op: 'listen'; listeners: readonly Listener[] }
  | { op: 'put' | 'get'; dir: string }
  | { op: 'remove'; dir: string; paths: readonly string[] }
  | { op: 'times'; dir: string; times: readonly (readonly [string, number])[] }
  | { op: 'mark'; baked: boolean }
  | { op: 'dial'; port: number }
  | { op: 'changes' | 'ports' | 'ping' }

export interface Omission {
  path: string
  reason: string
  cut: boolean
}

/** A tree is a series of these messages. A file's bytes follow its entry. Only changes have `names`, of a whole folder. */
export type TreeEntry =
  | { kind: 'folder'; path: string; mode: number }
  | { kind: 'file'; path: string; mode: number; mtimeMs: number; size: number }
  | { kind: 'link'; path: string; target: string }
  | { kind: 'names'; path: string; names: string[] }
  | { kind: 'end'; bytes: number; omitted: Omission[] }

export interface TreeLimits {
  entries: number
  fileBytes: number
  totalBytes: number
  pathBytes: number
}

/** What may leave a sandbox in one copy. The supervisor keeps to them, and the harness checks that it did. */
export const TREE_LIMITS: TreeLimits = {
  entries: 500_000,
  fileBytes: 2 ** 30,
  totalBytes: 8 * 2 ** 30,
  pathBytes: 768,
}

/** The supervisor holds it and no command can, which keeps even root from tracing it or opening its pipes. */
export const GUARD_CAPABILITY = 'lease'

/** The pipe by which a pod's process 1 knows that the supervisor is there. */
export const POD_LEASE = '/dev/agent-lab-lease'

/** Of each output stream, this much of the start is kept, and as much of the end. */
export const OUTPUT_EDGE_BYTES = 2 ** 20
export const MAX_CONNECTIONS = 256
export const HEARTBEAT_MS = 5000

/** The other side sent something that no supervisor or harness would. */
export class ProtocolError extends Error {}
