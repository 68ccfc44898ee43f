import { TreeWriter } from './supervisor/tree-writer.ts'

const IN_GIT = /(^|\/)\.git\//

/** Writes an agent's tree, and notes what of it a copy cannot hold. */
export class NotingWriter extends TreeWriter {
  /** A copy is always open to its owner, and has no set-uid, set-gid or sticky bit. */
  readonly modes = new Map<string, number>()
  /** Those of its links that are absolute. */
  readonly targets: string[] = []

  override async folder(path: string, mode?: number): Promise<void> {
    if (mode !== undefined && mode & 0o7000) this.modes.set(path, (mode & 0o7777) | 0o700)
    await super.folder(path, mode)
  }

  override async link(path: string, destination: string): Promise<void> {
    if (destination.startsWith('/')) this.targets.push(destination)
    await super.link(path, destination)
  }

  override async file(...[entry, bytes]: Parameters<TreeWriter['file']>): Promise<void> {
    const { path, mode } = entry
    // Git makes every object read-only, and never looks.
    if ((mode & 0o7600) !== 0o600 && !IN_GIT.test(path)) this.modes.set(path, mode & 0o7777)
    await super.file(entry, bytes)
  }
}
