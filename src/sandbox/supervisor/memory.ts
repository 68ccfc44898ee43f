import { readIfThere } from './read-if-there.ts'

/** A pod's limit also covers what its other containers left in memory, so the kernel may act somewhat below ours. */
const NEAR_LIMIT = 0.75

/**
 * Gives what tells whether the kernel has since killed a process for the container's memory limit. It throws if one was
 * killed though the container never came near that limit, since the machine was then short of memory.
 */
export function watchMemory(cgroup = '/sys/fs/cgroup'): () => boolean {
  const read = (v2: string, v1: string): string =>
    readIfThere(`${cgroup}/memory.${v2}`) || readIfThere(`${cgroup}/memory/memory.${v1}`)
  const kills = (): number => Number(/^oom_kill (\d+)$/m.exec(read('events', 'oom_control'))?.[1] ?? 0)
  const before = kills()
  return () => {
    if (kills() === before) return false
    const peak = Number.parseInt(read('peak', 'max_usage_in_bytes'), 10)
    const limit = Number.parseInt(read('max', 'limit_in_bytes'), 10) || Infinity
    if (!(peak < limit * NEAR_LIMIT)) return true
    throw new Error(
      `its machine ran out of memory, and killed a process though the sandbox had used at most ${Math.ceil(peak / 2 ** 20)} MiB. Lower LAB_CONCURRENCY, or give the machine more memory.`,
    )
  }
}
