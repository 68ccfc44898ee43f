import { execFileSync } from 'node:child_process'
import { mkdirSync, mkdtempSync, readFileSync, rmSync } from 'node:fs'
import { tmpdir } from 'node:os'
import { join } from 'node:path'
import { onTestFinished } from 'vitest'
import * as z from 'zod'
import type { Script } from '../script.ts'
import { tool } from './agent.ts'

/** A folder for one test, with a real shell in it. */
export function workTree() {
  const root = mkdtempSync(join(tmpdir(), 'scripted '))
  onTestFinished(() => rmSync(root, { recursive: true }))
  const cwd = join(root, 'work')
  mkdirSync(cwd)
  const run = ([program = '', ...args]: string[]) =>
    execFileSync(program, args, {
      cwd,
      env: { PATH: process.env.PATH, TMPDIR: root },
      encoding: 'utf8',
      stdio: ['ignore', 'pipe', 'pipe'],
    })
  const sh = (command: string) => run(['sh', '-c', command])
  return {
    run,
    sh,
    shell: tool('bash', z.strictObject({ command: z.string() }), ({ command }) => sh(command)),
    read: (name: string) => readFileSync(join(cwd, name), 'utf8'),
  }
}

/** One prompt, whose answer is the JSON of its steps' outputs. */
export function scriptOf(commands: string[], plan = false): Script {
  const steps = commands.map((command, index) => ({ title: `Part ${index + 1}`, command }))
  return { prompts: [{ prompt: 'Do it.', steps, answer: JSON.stringify }], plan }
}
