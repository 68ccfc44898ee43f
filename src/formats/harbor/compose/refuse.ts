import { Unsupported } from '../unsupported.ts'
import type { Compose, ComposeService } from './schema.ts'

/** Each would change what the task is, and none can be given. */
const KEYS = 'privileged devices gpus pid ipc sysctls security_opt volumes_from extends secrets configs'.split(' ')
const BUILD_KEYS = ['dockerfile_inline', 'additional_contexts']
/** Root has these anyway. */
const USUAL =
  /^(CAP_)?(CHOWN|DAC_OVERRIDE|FOWNER|FSETID|KILL|MKNOD|NET_BIND_SERVICE|NET_RAW|SET(UID|GID|PCAP|FCAP)|SYS_CHROOT|AUDIT_WRITE)$/i

export function networksOf({ networks }: ComposeService): string[] {
  const names = Object.keys(networks)
  return names.length > 0 ? names : ['default']
}

export const isNamedVolume = (source: string): boolean => /^\w[\w.-]*$/.test(source)

/** Throws for what a compose file asks for and a sandbox cannot give. Ignoring it would fail the agent. */
export function refuseUnsupported(compose: Compose, main: ComposeService): void {
  if (compose.include) throw new Unsupported('"include" in its compose file')
  const volumes = new Set<string>()
  for (const [name, service] of Object.entries(compose.services)) {
    const refuse = (need: string): never => {
      throw new Unsupported(`${need} for its service ${name}`)
    }
    const key = KEYS.find((each) => service[each]) ?? BUILD_KEYS.find((each) => service.build?.[each])
    if (key) refuse(`"${key}"`)
    const capability = service.cap_add.find((each) => !USUAL.test(each))
    if (capability) refuse(`the capability ${capability}`)
    if (JSON.stringify(service.deploy ?? {}).includes('"devices"')) refuse('a GPU')
    const { network_mode: mode, depends_on: earlier } = service
    if (mode && (mode !== 'none' || Object.keys(compose.services).length > 1)) refuse(`the network mode ${mode}`)
    if (!networksOf(service).some((each) => networksOf(main).includes(each))) refuse('a network that main is not on')
    if ('main' in earlier) refuse('a way to connect to main')
    if (Object.values(earlier).some((each) => each?.condition === 'service_completed_successfully')) {
      refuse('another service to run to its end')
    }
    for (const source of new Set(service.volumes.map((each) => ('source' in each && each.source) || ''))) {
      if (isNamedVolume(source) && volumes.has(source)) refuse(`the shared volume ${source}`)
      volumes.add(source)
    }
  }
}
