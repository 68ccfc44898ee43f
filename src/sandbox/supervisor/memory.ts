import { readIfThere } from './read-if-there.ts'

/** A pod's limit also covers what its other containers left in memory, so the kernel may act somewhat below ours. */
const NEAR_LIMIT = 0.75

/**
 * Gives what tells whether the kernel has since killed a process, and for whose lack of memory: the machine's, if the
 * container never came near its own limit.
 */
export function watchMemory(cgroup = '/sys/fs/cgroup'): () => 'container' | 'machine' | undefined {
  const read = (v2: string, v1: string): string =>
    readIfThere(`${cgroup}/memory.${v2}`) || readIfThere(`${cgroup}/memory/memory.${v1}`)
  const kills = (): number => Number(/^oom_kill (\d+)$/m.exec(read('events', 'oom_control'))?.[1] ?? 0)
  const before = kills()
  return () => {
    if (kills() === before) return undefined
    const peak = Number.parseInt(read('peak', 'max_usage_in_bytes'), 10)
    const limit = Number.parseInt(read('max', 'limit_in_bytes'), 10) || Infinity
    return peak < limit * NEAR_LIMIT ? 'machine' : 'container'
  }
}
