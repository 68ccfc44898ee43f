import { spawn } from 'node:child_process'
import type { Readable, Writable } from 'node:stream'
import { setTimeout as delay } from 'node:timers/promises'
import { getDefaultEnvironment } from '@modelcontextprotocol/sdk/client/stdio.js'
import { decodeText } from '../util/text.ts'
import type { ServerAddress } from './types.ts'

const STDERR_BYTES = 64 * 1024
const GRACE_MS = 1000

// Descriptor 3 closes when the harness ends, however it ends, and the watcher then kills the whole process group.
const WATCHED = `(trap '' TERM; read -r _ <&3; kill -KILL 0) </dev/null >/dev/null 2>&1 & exec "$@" 3<&-`

export interface ServerProcess {
  stdin: Writable
  stdout: Readable
  /** The end of what it has printed there. */
  stderr(): string
  /** Says how it ended, such as "exited with code 1". */
  ended: Promise<string>
  /** Ends it and everything that it started. */
  stop(): Promise<void>
}

/** The SDK's own launcher would leave a server running after a SIGKILL, and always leaves the server's children. */
export function startProcess({ command, args = [], env, cwd }: ServerAddress & { type: 'stdio' }): ServerProcess {
  const child = spawn('/bin/sh', ['-c', WATCHED, 'sh', command, ...args], {
    cwd,
    env: { ...getDefaultEnvironment(), ...env },
    stdio: ['pipe', 'pipe', 'pipe', 'pipe'],
    detached: true,
  })
  let stderr = Buffer.alloc(0)
  child.stderr.on('data', (chunk: Buffer) => {
    stderr = Buffer.concat([stderr, chunk]).subarray(-STDERR_BYTES)
  })
  // A write to a server that has gone fails; `ended` tells why.
  child.stdin.on('error', () => {})

  const signalGroup = (signal: NodeJS.Signals): void => {
    try {
      if (child.pid) process.kill(-child.pid, signal)
    } catch {
      // The group is already empty.
    }
  }
  const ended = new Promise<string>((resolve) => {
    child.once('error', (error) => resolve(`could not be run (${error.message})`))
    child.once('exit', async (code, signal) => {
      signalGroup('SIGKILL')
      // Its last words may still be in the pipe, which a process that left the group could hold open for ever.
      await Promise.race([new Promise((closed) => child.once('close', closed)), delay(GRACE_MS, 0, { ref: false })])
      for (const stream of child.stdio) stream?.destroy()
      resolve(signal ? `was ended by ${signal}` : `exited with code ${code}`)
    })
  })

  return {
    stdin: child.stdin,
    stdout: child.stdout,
    stderr: () => decodeText(stderr),
    ended,
    async stop() {
      child.stdin.end()
      const timers = [
        setTimeout(() => signalGroup('SIGTERM'), GRACE_MS / 2),
        setTimeout(() => signalGroup('SIGKILL'), GRACE_MS * 1.5),
      ]
      await ended
      timers.forEach(clearTimeout)
    },
  }
}
