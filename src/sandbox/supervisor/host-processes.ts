import { execFileSync } from 'node:child_process'
import { existsSync } from 'node:fs'
import { allPids, type Processes, signal } from './processes.ts'
import { readIfThere } from './read-if-there.ts'

interface Row {
  pid: number
  parent: number
  groups: number[]
  marked: boolean
}

type Table = (mark?: string) => Row[]

export const processTable: Table = (mark) => (existsSync('/proc/self/stat') ? procTable : psTable)(mark)

/** The processes that `isRoot` picks, and all that descend from them. */
export function family(rows: readonly Row[], isRoot: (row: Row) => boolean): Set<number> {
  const found = new Set(rows.filter(isRoot).map((row) => row.pid))
  for (const pid of found) for (const row of rows) if (row.parent === pid) found.add(row.pid)
  return found
}

/**
 * On the host, a process is the sandbox's if it is in the group or session of one of the `leaders`, has the variable
 * `mark` (NAME=value, which only this sandbox sets) in its environment, or descends from one that is.
 */
export function hostProcesses(mark: string, leaders: ReadonlySet<number> = new Set(), table = processTable): Processes {
  return {
    list: () => [...family(table(mark), (row) => row.marked || row.groups.some((group) => leaders.has(group)))],
    freeze() {
      for (const leader of leaders) signal(-leader, 'SIGSTOP')
    },
  }
}

/** The fields of `stat` from the third on. The second is the program's name, which may hold anything. */
function statOf(pid: number): string[] {
  const text = readIfThere(`/proc/${pid}/stat`)
  return text.slice(text.lastIndexOf(')') + 2).split(' ')
}

function procTable(mark?: string): Row[] {
  const startOf = (stat: string[]): number => Number(stat[19])
  const since = startOf(statOf(process.pid))
  return allPids().flatMap((pid) => {
    const stat = statOf(pid)
    if (!(startOf(stat) >= since) || stat[0] === 'Z') return []
    const marked = mark !== undefined && readIfThere(`/proc/${pid}/environ`).split('\0').includes(mark)
    return [{ pid, parent: Number(stat[1]), groups: [Number(stat[2]), Number(stat[3])], marked }]
  })
}

/** For systems without /proc. */
export function psTable(mark?: string): Row[] {
  const argv = ['axeww', '-o', 'pid=,ppid=,pgid=,stat=,command=']
  const lines = execFileSync('/bin/ps', argv, { encoding: 'utf8', maxBuffer: 2 ** 28 }).split('\n')
  return lines.flatMap((line) => {
    const [pid, parent, group, state] = line.trim().split(/\s+/, 4)
    if (!state || state.startsWith('Z')) return []
    const marked = mark !== undefined && `${line} `.includes(` ${mark} `)
    return [{ pid: Number(pid), parent: Number(parent), groups: [Number(group)], marked }]
  })
}
