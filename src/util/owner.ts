import { existsSync, readlinkSync } from 'node:fs'
import { hostname } from 'node:os'
import { digest } from './digest.ts'
import { codeOf } from './errors.ts'

const PID_NAMESPACE = '/proc/self/ns/pid'
const machine = digest([hostname(), existsSync(PID_NAMESPACE) && readlinkSync(PID_NAMESPACE)])

/** Marks what this process made, so that a later one can tell when it was left behind. */
export const OWNER: string = `${machine}-${process.pid}`

/** True only when that is certain: a process of another machine may be running. */
export function isGone(owner: string): boolean {
  const [where, pid] = owner.split('-')
  if (where !== machine) return false
  try {
    process.kill(Number(pid), 0)
    return false
  } catch (error) {
    return codeOf(error) === 'ESRCH'
  }
}
