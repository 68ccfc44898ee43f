import { mkdir, realpath } from 'node:fs/promises'
import { pipeline } from 'node:stream/promises'
import type * as z from 'zod'
import { LabError } from '../util/errors.ts'
import { ChangeSifter } from './change-sifter.ts'
import { NotingWriter } from './noting-writer.ts'
import { parseReply, treeReply } from './replies.ts'
import { type Request, TREE_LIMITS } from './supervisor/protocol.ts'
import { isInnerPath, receiveTree } from './supervisor/receive-tree.ts'
import { entryMessage, fileMessages, sendTree } from './supervisor/send-tree.ts'
import type { SupervisorClient } from './supervisor-client.ts'
import type { Folder, Sandbox } from './types.ts'

const PATHS_PER_REQUEST = 1000

type Received = z.output<typeof treeReply> & { writer: NotingWriter }
type Transfers = Pick<Sandbox, 'copyIn' | 'writeFiles' | 'remove' | 'setTimes' | 'copyOut' | 'copyChanges'>

/** The ways in which files enter and leave a sandbox. */
export function transfers(client: SupervisorClient, pathOf: (folder: Folder) => string): Transfers {
  const put = (folder: Folder, tree: Iterable<Uint8Array> | AsyncIterable<Uint8Array>): Promise<void> =>
    client.request({ op: 'put', dir: pathOf(folder) }, async (channel, reader) => {
      await pipeline(tree, channel, { end: false })
      await reader.message()
    })

  async function get(request: Request, hostDir: string, sifter?: ChangeSifter): Promise<Received> {
    await mkdir(hostDir, { recursive: true })
    const writer = new NotingWriter(await realpath(hostDir))
    const reply = await client.request(request, async (_, reader) =>
      parseReply(treeReply, await receiveTree(reader, writer, TREE_LIMITS, sifter?.noteNames.bind(sifter))),
    )
    return { ...reply, writer }
  }

  return {
    copyIn: async (hostDir, folder) => put(folder, sendTree(await realpath(hostDir))),
    async writeFiles(folder, files) {
      const messages = Object.entries(files).flatMap(([path, content]) => [
        ...fileMessages(inner(path), Buffer.from(content), 0o755),
      ])
      await put(folder, [...messages, entryMessage({ kind: 'end', bytes: 0, omitted: [] })])
    },
    async remove(folder, paths) {
      for (const left = paths.map(inner); left.length > 0; ) {
        await client.ask({ op: 'remove', dir: pathOf(folder), paths: left.splice(0, PATHS_PER_REQUEST) })
      }
    },
    async setTimes(folder, times) {
      for (const left = times.map(([path, ms]) => [inner(path), ms] as const); left.length > 0; ) {
        await client.ask({ op: 'times', dir: pathOf(folder), times: left.splice(0, PATHS_PER_REQUEST) })
      }
    },
    async copyOut(folder, hostDir) {
      const { bytes, omitted } = await get({ op: 'get', dir: pathOf(folder) }, hostDir)
      return { kb: Math.ceil(bytes / 1024), omitted }
    },
    async copyChanges(startDir, hostDir) {
      const sifter = new ChangeSifter(startDir, hostDir)
      const { bytes, omitted, writer } = await get({ op: 'changes' }, hostDir, sifter)
      await sifter.sift()
      const root = pathOf('work')
      return {
        removed: sifter.removed.sort(),
        grownBytes: bytes - sifter.formerBytes,
        omitted,
        ...(writer.modes.size > 0 && { modes: [...writer.modes] }),
        ...(sifter.times.length > 0 && { times: sifter.times }),
        ...(writer.targets.some((target) => `${target}/`.startsWith(`${root}/`)) && { root }),
      }
    },
  }
}

function inner(path: string): string {
  if (isInnerPath(path)) return path
  throw new LabError('BAD_PATH', `"${path}" must be a relative path without . or .. in it.`)
}
