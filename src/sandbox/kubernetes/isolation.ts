import { codeOf, LabError } from '../../util/errors.ts'
import type { AgentVolume } from '../container/agent/volume.ts'
import { startContainer } from '../container/start.ts'
import type { Sandbox } from '../types.ts'
import { Refusal } from './cluster.ts'
import type { Launch } from './launch.ts'
import type { Fence } from './pod-spec.ts'
import { LIVE_INTERFACES } from './scripts.ts'

const RESOURCES = { memoryMb: 256, cpus: 1 }
/** Without it, a probe that died would look like one that found nothing. */
const LISTED = 'end-of-list'
const PORT = 8000
const LISTEN = `echo reached >index.html && $LAB_KIT/bin/httpd -p ${PORT}`

export interface Isolation {
  fence: Fence
  holds: boolean
  /** What was seen. */
  detail: string
}

export const ISOLATION_FIX =
  "Let the namespace's pods have NET_ADMIN, or apply the NetworkPolicy in docs/kubernetes.yaml with a network plugin that enforces it. To run agents that can reach the cluster's network, set LAB_OPEN_PODS=true."

/** Finds the way to keep pods off the network here, and tries it on pods of its own. */
export async function checkIsolation(launch: Launch, kit: AgentVolume): Promise<Isolation> {
  const start = async (fence: Fence, network: boolean): Promise<Sandbox & { address: string }> => {
    let address = ''
    const platform: Parameters<typeof startContainer>[0] = {
      async launch(plan) {
        // With all that an environment's pod asks for.
        const transport = await launch({ ...plan, capable: true, fence })
        address = transport.address
        return transport
      },
    }
    const sandbox = await startContainer(
      platform,
      { image: kit.image, volumes: [kit] },
      { network, resources: RESOURCES },
    )
    return { ...sandbox, address }
  }

  const whyNot = await whyNotUnplugged(() => start('unplugged', false))
  if (!whyNot) return { fence: 'unplugged', holds: true, detail: 'A pod has no network interface but loopback.' }

  await using listener = await start('policy', true)
  await output(listener, LISTEN)
  const host = listener.address.includes(':') ? `[${listener.address}]` : listener.address
  const reaches = async (network: boolean): Promise<boolean> => {
    await using caller = await start('policy', network)
    // One call that stalls or fails would pass for one that was stopped.
    const call = `curl -s -m 5 --noproxy '*' 'http://${host}:${PORT}/'`
    return (await output(caller, `${call} || ${call} || ${call}`)).includes('reached')
  }
  const found = (holds: boolean, seen: string): Isolation => ({
    fence: 'policy',
    holds,
    detail: `A pod cannot take its network down (${whyNot}), and ${seen}.`,
  })
  if (await reaches(false)) return found(false, 'no NetworkPolicy stopped one from reaching another')
  // Something that guards only the listener would have refused that call too.
  if (!(await reaches(true)))
    return found(false, "a NetworkPolicy cannot be tried, since the lab's open pods do not reach each other")
  return found(true, 'a NetworkPolicy stopped one from reaching another')
}

async function whyNotUnplugged(start: () => Promise<Sandbox>): Promise<string | undefined> {
  try {
    await using sandbox = await start()
    const printed = await output(
      sandbox,
      `[ -e /sys/class/net/lo/flags ] || echo 'an unlisted interface'; ${LIVE_INTERFACES}; echo ${LISTED}`,
    )
    if (!printed.endsWith(LISTED)) return 'its interfaces could not be listed'
    const up = printed.slice(0, -LISTED.length).trim()
    return up ? `${up} stayed up` : undefined
  } catch (error) {
    if (error instanceof Refusal && error.status) return error.reason.replace(/^pods "\S+" is forbidden: /, '')
    if (error instanceof LabError && codeOf(error) === 'SANDBOX_LOST') return error.message
    throw error
  }
}

async function output(sandbox: Sandbox, script: string): Promise<string> {
  const { stdout } = await sandbox.exec({ argv: [sandbox.bash, '-c', script], keep: true })
  return stdout.bytes.toString().trim()
}
