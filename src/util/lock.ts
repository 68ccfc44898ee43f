import { lstat, lutimes, mkdir, readlink, rm, symlink } from 'node:fs/promises'
import { join } from 'node:path'
import { setTimeout } from 'node:timers/promises'
import { codeOf } from './errors.ts'
import { isGone, OWNER } from './owner.ts'

const TOUCH_MS = 5000
const STALE_MS = 120_000

/** Runs `work` while no other sweep that shares the cache does so under this name. A dead holder's lock is taken. */
export async function withLock<T>(
  { cacheDir, name, onWait }: { cacheDir: string; name: string; onWait: () => void },
  work: () => Promise<T>,
): Promise<T> {
  const lock = join(cacheDir, 'locks', name)
  await mkdir(join(cacheDir, 'locks'), { recursive: true })
  for (let tries = 0; !(await take(lock)); tries++) {
    if (tries === 1) onWait()
    await setTimeout(100 + Math.random() * 200)
  }
  const touching = setInterval(() => lutimes(lock, new Date(), new Date()).catch(() => {}), TOUCH_MS)
  try {
    return await work()
  } finally {
    clearInterval(touching)
    await rm(lock, { force: true })
  }
}

async function take(lock: string): Promise<boolean> {
  try {
    await symlink(OWNER, lock)
    return true
  } catch (error) {
    if (codeOf(error) !== 'EEXIST') throw error
  }
  const held = await Promise.all([readlink(lock), lstat(lock)]).catch(() => undefined)
  if (held && (isGone(held[0]) || Date.now() - held[1].mtimeMs > STALE_MS)) await rm(lock, { force: true })
  return false
}
