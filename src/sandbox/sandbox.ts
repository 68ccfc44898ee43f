import { mkdir, realpath } from 'node:fs/promises'
import { pipeline } from 'node:stream/promises'
import { LabError } from '../util/errors.ts'
import { execReply, parseReply, portsReply, treeReply } from './replies.ts'
import { Session, type Transport } from './session.ts'
import { TREE_LIMITS } from './supervisor/protocol.ts'
import { isInnerPath, receiveTree } from './supervisor/receive-tree.ts'
import { entryMessage, fileMessages, sendTree } from './supervisor/send-tree.ts'
import { TreeWriter } from './supervisor/tree-writer.ts'
import type { Area, Command, CommandResult, Sandbox, Service } from './types.ts'

/** Linux refuses a longer argument or variable, and a command line is at most a few of them. */
const MAX_ARGUMENT_BYTES = 128 * 1024 - 1
const MAX_COMMAND_BYTES = 2 ** 20

/** All that differs between a container and a folder on the host. */
export interface Place {
  paths: Readonly<Record<Area, string>>
  tmp: string
  env: Readonly<Record<string, string>>
  services: readonly Service[]
  /** Set in a container, where services also get the ports that they ask for. */
  uid?: number
  timeProgram?: string
}

/** Sets up a supervisor that has just been started, and ends it if that fails. */
export async function openSandbox(transport: Transport, place: Place): Promise<Sandbox> {
  const { paths, services, uid, timeProgram } = place
  const session = new Session(transport, services)
  const wanted = services.map((service) => (uid === undefined ? 0 : service.port))
  const folders = [...Object.values(paths), place.tmp]
  const ports = await session
    .request({ op: 'setup', ports: wanted, folders, uid, timeProgram }, async (_, reader) =>
      parseReply(portsReply, await reader.message()),
    )
    .catch(async (error: unknown) => {
      await session.close().catch(() => {})
      throw error
    })

  const put = (area: Area, tree: Iterable<Uint8Array> | AsyncIterable<Uint8Array>): Promise<void> =>
    session.request({ op: 'put', dir: paths[area] }, async (channel, reader) => {
      await pipeline(tree, channel, { end: false })
      await reader.message()
    })

  return {
    paths,
    origin(service) {
      const port = ports[services.indexOf(service)]
      if (!port) throw new Error('This service was not given when the sandbox started.')
      const host = (uid !== undefined && service.hosts?.[0]) || '127.0.0.1'
      return new URL(`http://${host}:${port}`).origin
    },
    copyIn: async (hostDir, area) => put(area, sendTree(await realpath(hostDir))),
    async writeFiles(area, files) {
      const messages = Object.entries(files).flatMap(([path, content]) => {
        if (!isInnerPath(path))
          throw new LabError('BAD_PATH', `"${path}" must be a relative path without . or .. in it.`)
        return [...fileMessages(path, Buffer.from(content), 0o755)]
      })
      await put(area, [...messages, entryMessage({ kind: 'end', kb: 0, omitted: [] })])
    },
    exec: (command) => exec(session, place, command),
    async copyOut(area, hostDir) {
      await mkdir(hostDir, { recursive: true })
      const writer = new TreeWriter(await realpath(hostDir))
      return session.request({ op: 'get', dir: paths[area] }, async (_, reader) =>
        parseReply(treeReply, await receiveTree(reader, writer, TREE_LIMITS)),
      )
    },
    stop: () => session.close(),
    [Symbol.asyncDispose]: () => session.close(),
  }
}

async function exec(session: Session, place: Place, command: Command): Promise<CommandResult> {
  const { argv, signal, measure = false } = command
  const { work, scenario, trace, tool, home } = place.paths
  const areas = { LAB_WORK: work, LAB_SCENARIO: scenario, LAB_TRACE: trace, LAB_TOOL: tool }
  const env = { LANG: 'C.UTF-8', ...place.env, HOME: home, TMPDIR: place.tmp, ...command.env, ...areas }
  checkCommand(argv, env)
  return session.request({ op: 'exec', argv, env, cwd: work, measure }, async (channel, reader) => {
    const stop = (): unknown => channel.end()
    if (signal?.aborted) stop()
    signal?.addEventListener('abort', stop)
    try {
      return parseReply(execReply, await reader.message())
    } finally {
      signal?.removeEventListener('abort', stop)
    }
  })
}

function checkCommand(argv: readonly string[], env: Record<string, string>): void {
  const parts = [...argv, ...Object.entries(env).map(([name, value]) => `${name}=${value}`)]
  const refuse = (problem: string): never => {
    throw new LabError('BAD_COMMAND', `The command cannot be run: ${problem}.`)
  }
  if (!argv[0]) refuse('it names no program')
  if (parts.some((part) => part.includes('\0'))) refuse('an argument or variable holds a NUL character')
  const tooLong = parts.some((part) => Buffer.byteLength(part) > MAX_ARGUMENT_BYTES)
  if (tooLong || Buffer.byteLength(parts.join(' ')) > MAX_COMMAND_BYTES) {
    refuse('it is over 128 KiB in one argument or variable, or 1 MiB in all. Put the text in a file')
  }
}
