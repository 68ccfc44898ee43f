import { chai, expect, vi } from 'vitest'

/**
 * Polls, snapshots and much of `vi` throw outside Vitest's own thread, and a checker that caught that would fail the agent for it.
 * Gives a function that throws for a check that has used one. `running` names the check whose code runs now.
 */
export function watchTestOnly(running: () => number): (check: number) => void {
  const users = new Set<number>()
  const refusal = (): Error => new Error("This needs Vitest's own thread.")
  const use = (): never => {
    users.add(running())
    throw refusal()
  }
  Object.assign(expect, { poll: use })
  for (const name of Object.keys(vi)) Object.assign(vi, { [name]: use })
  for (const name of Object.getOwnPropertyNames(chai.Assertion.prototype)) {
    if (name.endsWith('Snapshot')) chai.Assertion.addMethod(name, use)
  }
  return (check) => {
    if (users.delete(check)) throw refusal()
  }
}
