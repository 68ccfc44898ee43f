import { spawn } from 'node:child_process'
import { randomUUID } from 'node:crypto'
import { once } from 'node:events'
import { existsSync } from 'node:fs'
import { expect, it, onTestFinished } from 'vitest'
import { needs } from '../../testing/needs.ts'
import { hostProcesses, psTable } from './host-processes.ts'

async function sleeping(env) {
  const child = spawn('sleep', ['600'], { env: { PATH: process.env.PATH, ...env }, detached: true, stdio: 'ignore' })
  onTestFinished(() => void child.kill('SIGKILL'))
  await once(child, 'spawn')
  return child.pid
}

it("finds a command's processes with ps, as on a system without /proc", async ({ skip }) => {
  needs(skip, existsSync('/bin/ps'), 'ps is not installed')
  const mark = randomUUID()
  const [leader, marked] = await Promise.all([
    sleeping({}),
    sleeping({ MARK: mark }),
    sleeping({ MARK: `${mark}-other` }),
  ])
  expect(new Set(hostProcesses(`MARK=${mark}`, new Set([leader]), psTable).list())).toEqual(new Set([leader, marked]))
})
