import { digest } from '../util/digest.ts'
import { withLock } from '../util/lock.ts'

/** A pack, an unpack and a regrade of one trace would each remove files that another is using. */
export function withTraceLock<T>(cacheDir: string, traceDir: string, work: () => Promise<T>): Promise<T> {
  return withLock({ cacheDir, name: `trace-${digest(traceDir)}`, onWait() {} }, work)
}
