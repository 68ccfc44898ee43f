import { readdirSync } from 'node:fs'
import { setTimeout } from 'node:timers/promises'
import { POD_LEASE } from './protocol.ts'
import { readIfThere } from './read-if-there.ts'

/** Some or all of what the commands of a sandbox started. */
export interface Processes {
  list(): number[]
  /** Suspends as many as one system call can, so that none forks between `list` and a kill. */
  freeze(): void
}

export function signal(pid: number, name: NodeJS.Signals): void {
  try {
    process.kill(pid, name)
  } catch {
    // It has ended already.
  }
}

export function allPids(): number[] {
  return readdirSync('/proc').map(Number).filter(Number.isInteger)
}

/** In a container, every process but the supervisor and the shell above it is a command's. */
export function containerProcesses(): Processes {
  const isInOwnPod = process.ppid === 0 && readIfThere('/proc/1/cmdline').includes(POD_LEASE)
  if (process.ppid !== 1 && !isInOwnPod) throw new Error("the supervisor is not its container's main program")
  return {
    list: () => allPids().filter((pid) => pid !== 1 && pid !== process.pid),
    freeze: () => signal(-1, 'SIGSTOP'),
  }
}

/** One round of SIGKILL. Returns how many there were. */
export function killOnce(processes: Processes, spare?: number): number {
  processes.freeze()
  const pids = processes.list()
  for (const pid of pids) signal(pid, pid === spare ? 'SIGCONT' : 'SIGKILL')
  return pids.length
}

export async function killAll(processes: Processes): Promise<void> {
  for (let round = 1; killOnce(processes) > 0; round++) {
    if (round > 250) throw new Error('a process that the command started cannot be killed')
    await setTimeout(round)
  }
}
