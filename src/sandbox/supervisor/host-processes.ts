import { execFileSync } from 'node:child_process'
import { existsSync, readFileSync } from 'node:fs'
import { allPids, type Processes, signal } from './processes.ts'

interface Row {
  pid: number
  parent: number
  groups: number[]
  marked: boolean
}

type Table = (mark: string) => Row[]

/**
 * On the host, a process is the command's if it is in the leader's group or session, has the variable `mark`
 * (NAME=value, which only this sandbox sets) in its environment, or descends from one that is.
 */
export function hostProcesses(mark: string, leader?: number, table?: Table): Processes {
  const read = table ?? (existsSync('/proc/self/stat') ? procTable : psTable)
  return {
    list() {
      const rows = read(mark)
      const isRoot = (row: Row): boolean => row.marked || (leader !== undefined && row.groups.includes(leader))
      const found = new Set(rows.filter(isRoot).map((row) => row.pid))
      for (const pid of found) for (const row of rows) if (row.parent === pid) found.add(row.pid)
      return [...found]
    },
    freeze() {
      if (leader !== undefined) signal(-leader, 'SIGSTOP')
    },
  }
}

function procFile(pid: number, name: string): string {
  try {
    return readFileSync(`/proc/${pid}/${name}`, 'utf8')
  } catch {
    return ''
  }
}

/** The fields of `stat` from the third on. The second is the program's name, which may hold anything. */
function statOf(pid: number): string[] {
  const text = procFile(pid, 'stat')
  return text.slice(text.lastIndexOf(')') + 2).split(' ')
}

function procTable(mark: string): Row[] {
  const startOf = (stat: string[]): number => Number(stat[19])
  const since = startOf(statOf(process.pid))
  return allPids().flatMap((pid) => {
    const stat = statOf(pid)
    if (!(startOf(stat) >= since) || stat[0] === 'Z') return []
    const marked = procFile(pid, 'environ').split('\0').includes(mark)
    return [{ pid, parent: Number(stat[1]), groups: [Number(stat[2]), Number(stat[3])], marked }]
  })
}

/** For systems without /proc. */
export function psTable(mark: string): Row[] {
  const argv = ['axeww', '-o', 'pid=,ppid=,pgid=,stat=,command=']
  const lines = execFileSync('/bin/ps', argv, { encoding: 'utf8', maxBuffer: 2 ** 28 }).split('\n')
  return lines.flatMap((line) => {
    const [pid, parent, group, state] = line.trim().split(/\s+/, 4)
    if (!state || state.startsWith('Z')) return []
    const marked = `${line} `.includes(` ${mark} `)
    return [{ pid: Number(pid), parent: Number(parent), groups: [Number(group)], marked }]
  })
}
