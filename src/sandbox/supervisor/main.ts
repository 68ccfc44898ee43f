import { dirname } from 'node:path'
import { pipeline } from 'node:stream/promises'
import type { Channel } from './channel.ts'
import { exec } from './exec.ts'
import { Link } from './link.ts'
import { HEARTBEAT_MS, type Request, type Setup, TREE_LIMITS } from './protocol.ts'
import { message, Reader } from './reader.ts'
import { receiveTree } from './receive-tree.ts'
import { relay } from './relay.ts'
import { removeTree } from './remove-tree.ts'
import { sendTree } from './send-tree.ts'
import { TreeWriter } from './tree-writer.ts'

/** A harness on another machine can vanish without its connection closing. */
const LEASE_MS = 10 * 60_000

/** Serves the harness on stdio for as long as it is there. On the host, `scratch` is inside the sandbox's folder. */
export async function supervise(scratch: string, place: 'container' | 'host'): Promise<never> {
  // An agent that clears up with `pkill node` should not hit it.
  process.title = 'agent-lab'
  let setup: Setup = { ports: [], folders: [] }
  let command: Promise<unknown> = Promise.resolve()
  let silentBeats = 0

  async function answer(channel: Channel, request: Request): Promise<unknown> {
    silentBeats = 0
    if (request.op === 'setup') {
      setup = request
      await Promise.all(setup.folders.map((dir) => new TreeWriter(dir, setup.uid).folder('')))
      return Promise.all(setup.ports.map((port, index) => relay(link, index, port)))
    }
    if (request.op === 'exec') {
      const stop = new AbortController()
      for (const event of ['end', 'close']) channel.resume().once(event, () => stop.abort())
      const folder = new TreeWriter(request.cwd, setup.uid).folder('')
      command = folder.then(() => exec(request, setup, scratch, stop.signal))
      return command
    }
    if (request.op === 'put') await receiveTree(new Reader(channel), new TreeWriter(request.dir, setup.uid))
    if (request.op === 'get') await pipeline(sendTree(request.dir, TREE_LIMITS), channel, { end: false })
    return null
  }

  const link: Link = new Link({
    input: process.stdin,
    output: process.stdout,
    side: 'supervisor',
    onChannel(channel, request) {
      answer(channel, request as Request).then(
        (reply) => channel.end(message(reply)),
        (error: Error) => channel.destroy(error),
      )
    },
  })
  const leave = (): void => link.close(new Error('the harness is gone'))
  for (const name of ['SIGTERM', 'SIGINT', 'SIGHUP']) process.on(name, leave)
  setInterval(() => ++silentBeats * HEARTBEAT_MS > LEASE_MS && leave(), HEARTBEAT_MS)

  await link.closed
  // A container's processes and files go with it.
  if (place === 'host') {
    await command.catch(() => {})
    await removeTree(dirname(scratch))
  }
  process.exit(0)
}
