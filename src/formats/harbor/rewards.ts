import { lstat } from 'node:fs/promises'
import { join } from 'node:path'
import * as z from 'zod'
import { readText } from '../../util/text.ts'
import type { Step } from './plan.ts'

export type Rewards = Record<string, number>

const MAX_BYTES = 2 ** 20
const NUMBER = /^[-+]?(\d+\.?\d*|\.\d+)(e[-+]?\d+)?$/i
const named = z.record(z.string(), z.union([z.number(), z.boolean().transform(Number)]))

/** From a copy of `/logs/verifier`. Text says why there is none, which is never the same as zero. */
export async function readRewards(dir: string): Promise<Rewards | string> {
  for (const name of ['reward.json', 'reward.txt']) {
    const stats = await lstat(join(dir, name)).catch(() => undefined)
    if (!stats) continue
    if (!stats.isFile() || stats.size > MAX_BYTES) return `left a ${name} that is not a small plain file`
    const text = (await readText(join(dir, name))).trim()
    const rewards = parseRewards(name === 'reward.json' ? text : `{"reward":${NUMBER.test(text) ? Number(text) : ''}}`)
    const expected = name === 'reward.json' ? 'names with finite numbers' : 'a finite number'
    return rewards ?? `wrote ${JSON.stringify(text.slice(0, 100))} to ${name}, in place of ${expected}`
  }
  return 'wrote neither reward.txt nor reward.json to /logs/verifier'
}

function parseRewards(json: string): Rewards | undefined {
  try {
    const rewards = named.parse(JSON.parse(json))
    return Object.keys(rewards).length > 0 ? rewards : undefined
  } catch {
    return undefined
  }
}

/** The reward of that name decides. Without one, they all do. */
export function isFull(rewards: Rewards): boolean {
  const deciding = rewards.reward === undefined ? Object.values(rewards) : [rewards.reward]
  return deciding.length > 0 && deciding.every((value) => value >= 1)
}

export function meets(rewards: Rewards, least: Step['minReward']): boolean {
  const floors = typeof least === 'number' ? { reward: least } : (least ?? {})
  return Object.entries(floors).every(([name, floor]) => (rewards[name] ?? Number.NEGATIVE_INFINITY) >= floor)
}

/** A name that a step lacks counts as 0 there. */
export function combine(steps: readonly Rewards[], strategy: 'mean' | 'final'): Rewards {
  const counted = strategy === 'final' ? steps.slice(-1) : steps
  const names = new Set(counted.flatMap(Object.keys))
  return Object.fromEntries(
    [...names].map((name) => [name, counted.reduce((sum, rewards) => sum + (rewards[name] ?? 0), 0) / counted.length]),
  )
}

export function describeRewards(rewards: Rewards): string {
  return Object.entries(rewards)
    .map(([name, value]) => `${name} ${Number(value.toPrecision(4))}`)
    .join(', ')
}
