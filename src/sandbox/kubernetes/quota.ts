import { setTimeout } from 'node:timers/promises'
import type { V1ResourceQuota } from '@kubernetes/client-node'
import { quantityToScalar } from '@kubernetes/client-node/dist/util.js'
import { limitsOf } from '../container/container-spec.ts'
import type { Resources } from '../types.ts'
import { ask } from './cluster.ts'
import { type Pods, RETRY_MS } from './pods.ts'

type Limits = Readonly<Record<string, string>>

/** What a pod takes of each quota that services and checkers need too. */
const SHARES: Record<string, (limits: Limits) => number> = {
  pods: () => 1,
  'count/pods': () => 1,
  'limits.cpu': ({ cpu = '0' }) => amount(cpu),
  'limits.memory': ({ memory = '0' }) => amount(memory),
}

/** Resolves, in the order of asking, once there is room for an attempt's pods. The result gives the room back. */
export type Admit = (pods: readonly (Resources | undefined)[]) => Promise<() => void>

/**
 * An attempt keeps its pods while it is checked. Attempts that filled the quota would therefore wait for each other for
 * ever, so one starts only when all its pods fit and a checker's still does.
 */
export function admission(pods: Pods): Admit {
  const { cluster } = pods
  const promised = new Set<Limits[]>()
  let queue: Promise<unknown> = Promise.resolve()

  async function whatIsFull(wanted: Limits[]): Promise<string | undefined> {
    if (promised.size === 0) return undefined
    const before = new Set(pods.live.values())
    const list = (): Promise<{ items: V1ResourceQuota[] }> =>
      cluster.core.listNamespacedResourceQuota({ namespace: cluster.namespace })
    const { items } = await pods.outlastingOutages(() => ask(cluster, 'list the quotas', list))
    const ours = [...pods.live.values()].filter((pod) => before.has(pod))
    const held = ours.map(({ spec }) => spec?.containers[0]?.resources?.limits ?? {})
    const all = [...promised, wanted].flat()
    for (const { metadata, spec, status } of items.filter(({ spec }) => !spec?.scopes && !spec?.scopeSelector)) {
      for (const [resource, share] of Object.entries(SHARES)) {
        const [hard, used = '0'] = [spec?.hard?.[resource], status?.used?.[resource]]
        const sum = (list: Limits[]): number => list.reduce((total, limits) => total + share(limits), 0)
        const needed = Math.max(0, amount(used) - sum(held)) + sum(all) + Math.max(...all.map(share))
        if (hard && needed > amount(hard))
          return `the quota ${metadata?.name} is full: it limits ${resource} to ${hard}`
      }
    }
    return undefined
  }

  return (resources) => {
    const wanted = resources
      .map(limitsOf)
      .map(({ cpus, memoryMb }) => ({ cpu: `${cpus}`, memory: `${Math.ceil(memoryMb)}Mi` }))
    const turn = queue.then(async () => {
      for (const since = Date.now(); ; await setTimeout(RETRY_MS)) {
        const full = await whatIsFull(wanted)
        if (!full) break
        pods.waiting(since, full)
      }
      promised.add(wanted)
      return () => void promised.delete(wanted)
    })
    queue = turn.catch(() => {})
    return turn
  }
}

function amount(quantity: string): number {
  return Number(quantityToScalar(quantity))
}
