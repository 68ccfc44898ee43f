import type { Socket } from 'node:net'
import { PassThrough } from 'node:stream'
import type { Container } from 'dockerode'
import { LabError, messageOf } from '../../util/errors.ts'
import { openSandbox } from '../sandbox.ts'
import type { Transport } from '../session.ts'
import type { Sandbox, SandboxOptions } from '../types.ts'
import { containerSpec } from './container-spec.ts'
import { CA_BUNDLE, CA_VARIABLES } from './dockerfile.ts'
import { type Engine, within } from './engine.ts'
import type { Image } from './images.ts'
import { removeContainer } from './leftovers.ts'

const AGENT_UID = 1000
const PATIENCE_MS = 120_000

export async function startContainer(
  engine: Engine,
  image: Image,
  options: SandboxOptions,
  cacheDir: string,
): Promise<Sandbox> {
  const spec = await containerSpec(engine, image.id, options, cacheDir)
  let container: Container | undefined
  let transport: Transport | undefined
  try {
    container = await within(PATIENCE_MS, engine.api.createContainer(spec))
    transport = await within(PATIENCE_MS, attach(engine, container))
    await within(PATIENCE_MS, container.start())
  } catch (error) {
    transport?.stdin.destroy()
    if (container) await within(PATIENCE_MS, removeContainer(container)).catch(() => {})
    const hint = /setpriv/.test(messageOf(error)) ? ' Its last stage must start FROM agent-lab-base.' : ''
    const message = `The engine at ${engine.endpoint} could not start ${image.tag}: ${messageOf(error).trim()}.${hint}`
    throw new LabError('SANDBOX_LOST', message, { cause: error })
  }
  const trusted = options.network && image.hasCertificates ? CA_VARIABLES.map((name) => [name, CA_BUNDLE]) : []
  const home = options.root ? '/root' : '/home/agent'
  return openSandbox(transport, {
    paths: { work: '/work', scenario: '/scenario', trace: '/trace', tool: '/tool', home },
    tmp: '/tmp',
    env: { GOCACHE: '/var/cache/go-build', ...Object.fromEntries(trusted), ...image.env },
    services: options.services ?? [],
    uid: options.root ? 0 : AGENT_UID,
    timeProgram: '/usr/bin/time',
  })
}

async function attach({ api, endpoint }: Engine, container: Container): Promise<Transport> {
  // Dockerode's own attach() sends its options as a body, which some engines pass on to the container's stdin.
  const socket = await new Promise<Socket>((resolve, reject) => {
    const request = {
      path: `/containers/${container.id}/attach?`,
      method: 'POST',
      options: { stream: true, stdin: true, stdout: true, stderr: true },
      file: Buffer.alloc(0),
      hijack: true,
      isStream: true,
      statusCodes: {},
    }
    api.modem.dial(request as never, (error, stream) => (error ? reject(error) : resolve(stream as Socket)))
  })
  const [stdout, stderr] = [new PassThrough(), new PassThrough()]
  api.modem.demuxStream(socket.setNoDelay(), stdout, stderr)
  socket.on('error', () => {}).on('end', () => socket.destroy())
  socket.on('close', () => stdout.end())
  return {
    stdin: socket,
    stdout,
    stderr,
    whenLost: `Its container was stopped, or the connection to the engine at ${endpoint} broke.`,
    async close() {
      socket.destroy()
      // An engine that cannot be reached has lost the connection too, and with it the container's lease.
      await within(PATIENCE_MS, removeContainer(container)).catch(() => {})
    },
  }
}
