import { execFile } from 'node:child_process'
import { rm } from 'node:fs/promises'
import { promisify } from 'node:util'

/** Removes a folder that an agent had the run of. Node's own `rm` stops at read-only folders and very long paths. */
export async function removeTree(dir: string): Promise<void> {
  await rm(dir, { recursive: true, force: true }).catch(() =>
    promisify(execFile)('/bin/sh', ['-c', 'chmod -R u+rwx "$0" 2>/dev/null; rm -rf "$0"', dir]),
  )
}
