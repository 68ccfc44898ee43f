import type { ContainerCreateOptions } from 'dockerode'
import { OWNER } from '../owner.ts'
import { supervisorLaunch } from '../supervisor-source.ts'
import type { SandboxOptions } from '../types.ts'
import type { Engine } from './engine.ts'

export const OWNER_LABEL = 'agent-lab.owner'

/** Neither root nor the agent's user, so that no command can signal it or reach its pipes. */
const SUPERVISOR_UID = 65_533
/** What it takes to start commands as another user, to stop them, and to copy their files. Commands get none. */
const CAPABILITIES = ['chown', 'dac_override', 'fowner', 'kill', 'net_bind_service', 'setgid', 'setpcap', 'setuid']

export async function containerSpec(
  engine: Engine,
  image: string,
  { services = [], network, resources = {} }: SandboxOptions,
  cacheDir: string,
): Promise<ContainerCreateOptions> {
  const { memoryMb = 4096, cpus = 2, processes = 1024 } = resources
  const { args, env } = await supervisorLaunch('/run/agent-lab', 'container', cacheDir)
  const kept = CAPABILITIES.map((name) => `+${name}`).join(',')
  const user = [`--reuid=${SUPERVISOR_UID}`, `--regid=${SUPERVISOR_UID}`, '--clear-groups']
  const memory = Math.round(memoryMb * 2 ** 20)
  return {
    Image: image,
    // The shell stays as process 1 because it reaps orphans, which Node does not.
    Entrypoint: ['/usr/bin/setpriv', ...user, `--inh-caps=${kept}`, `--ambient-caps=${kept}`, '/bin/sh', '-c'],
    // Core files are turned off here: on Podman, any `Ulimits` would replace all that the user has configured.
    Cmd: ['ulimit -c 0; node "$@"; exit', 'sh', ...args],
    Env: Object.entries({ ...env, NODE_OPTIONS: '' }).map(([name, value]) => `${name}=${value}`),
    User: '0:0',
    WorkingDir: '/',
    Hostname: 'sandbox',
    Labels: { [OWNER_LABEL]: OWNER },
    Healthcheck: { Test: ['NONE'] },
    AttachStdin: true,
    AttachStdout: true,
    AttachStderr: true,
    OpenStdin: true,
    // The lease: when the harness's connection closes, for any reason, so does stdin, and the supervisor exits.
    StdinOnce: true,
    HostConfig: {
      AutoRemove: true,
      NetworkMode: network ? 'bridge' : 'none',
      ExtraHosts: ['sandbox', ...services.flatMap((service) => service.hosts ?? [])].map((host) => `${host}:127.0.0.1`),
      CapDrop: ['ALL'],
      CapAdd: CAPABILITIES.map((name) => name.toUpperCase()),
      SecurityOpt: ['no-new-privileges'],
      // Its stdout carries every file and model call, which must not pile up in the engine's log.
      LogConfig: { Type: 'none', Config: {} },
      ...(engine.limits.memory && { Memory: memory, MemorySwap: memory }),
      ...(engine.limits.cpus && { CpuPeriod: 100_000, CpuQuota: Math.round(cpus * 100_000) }),
      ...(engine.limits.processes && { PidsLimit: processes }),
    },
  }
}
