import type { Settings } from '../../settings/settings.ts'
import type { NetworkConfig } from './config.ts'

/** What one phase of a task may reach. */
export type Policy = 'public' | readonly string[]

export function policyOf({ network_mode, allowed_hosts = [] }: NetworkConfig): Policy | undefined {
  if (network_mode === undefined || network_mode === 'public') return network_mode
  return network_mode === 'allowlist' ? allowed_hosts : []
}

/** The network of one container, over all the phases that run in it. */
export interface NetworkPlan {
  /** What it is started with. */
  start: boolean | readonly string[]
  /** The hosts to allow for a phase; undefined when the container's network never changes. */
  hostsFor(policy: Policy): readonly string[] | undefined
}

/** A container's own network cannot be taken away again, so phases that differ all go through the relay. */
export function planNetwork(baseline: Policy, phases: readonly Policy[], { publicHosts }: Settings): NetworkPlan {
  const all = [baseline, ...phases]
  if (!publicHosts && all.every((policy) => policy === 'public')) return { start: true, hostsFor: () => undefined }
  if (all.every((policy) => policy.length === 0)) return { start: false, hostsFor: () => undefined }
  const hostsFor = (policy: Policy): readonly string[] => (policy === 'public' ? (publicHosts ?? ['*']) : policy)
  return { start: hostsFor(baseline), hostsFor }
}
