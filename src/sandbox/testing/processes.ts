import { execFileSync } from 'node:child_process'
import { randomInt } from 'node:crypto'

/** A command that sleeps for ten minutes and that no other test runs, and a way to count its processes on this machine. */
export function sleeper() {
  const command = `sleep 600.${randomInt(2 ** 40)}`
  const count = () =>
    execFileSync('ps', ['axww', '-o', 'args='], { encoding: 'utf8', maxBuffer: 2 ** 26 })
      .split('\n')
      .filter((line) => line.trim() === command).length
  return { command, count }
}

/** For `expect.poll` on a loaded machine. */
export const PATIENTLY = { timeout: 500_000, interval: 250 }
