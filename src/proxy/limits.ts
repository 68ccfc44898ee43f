import { EventEmitter, once } from 'node:events'
import type { Usage } from '../wire/chat.ts'
import { HaltError } from './halt-error.ts'
import type { Budget, Halt, ProxyOptions } from './types.ts'
import type { WaitClock } from './wait-clock.ts'

/** Something that calls use up. `reserved` is what the calls in flight may still add to `used`. */
interface Meter {
  readonly limit: number
  used: number
  reserved: number
  readonly halt: Halt
}

/**
 * How a call ended. An `answered` call is the agent's, even if it hung up. One that the upstream `rejected` for its
 * content uses no turn. One that was `lost` to a provider's fault draws only on the sweep's budget.
 */
export type CallResult = 'answered' | 'rejected' | 'lost'

export type Settle = (result: CallResult, usage?: Usage) => void

/** Shared by all proxies, since a call in one can be waiting for budget that another has reserved. */
const settlements = new EventEmitter().setMaxListeners(0)
const budgetMeters = new WeakMap<Budget, Meter>()

export class Limits {
  readonly #price: ProxyOptions['price']
  readonly #waits: WaitClock
  readonly #meters: Record<'turn' | 'side' | 'tokens' | 'cost' | 'budget', Meter>

  constructor({ limits, budget, price }: Pick<ProxyOptions, 'limits' | 'budget' | 'price'>, waits: WaitClock) {
    const { maxTurns = Infinity, maxTokens = Infinity, maxCostUsd = Infinity } = limits
    const sides = 2 * maxTurns + 4
    this.#price = price
    this.#waits = waits
    this.#meters = {
      turn: meter(maxTurns, 'turns', `The agent used all ${maxTurns} of its turns. LAB_MAX_TURNS sets the limit.`),
      side: meter(
        sides,
        'turns',
        `The agent made ${sides} side or rejected calls, the most that LAB_MAX_TURNS allows.`,
      ),
      tokens: meter(maxTokens, 'tokens', `The agent used its ${maxTokens} tokens. LAB_MAX_TOKENS sets the limit.`),
      cost: meter(maxCostUsd, 'cost', `The agent spent its $${maxCostUsd}. LAB_MAX_COST sets the limit.`),
      budget: budgetMeter(budget ?? { limitUsd: Infinity, spentUsd: 0 }),
    }
  }

  /**
   * Lets a call start, or throws a `HaltError`. While calls in flight could use up a limit, it waits to see whether
   * they do. `expected` is the most that this call is likely to use.
   */
  async admit(kind: 'turn' | 'side', expected: Usage, signal: AbortSignal): Promise<Settle> {
    const { turn, side, tokens, cost, budget, [kind]: calls } = this.#meters
    const dollars = this.#dollars(expected)
    const claims = new Map([
      [calls, 1],
      [tokens, expected.prompt + expected.completion],
      [cost, dollars],
      [budget, dollars],
    ])
    for (;;) {
      const meters = [...claims.keys()]
      // Side calls may use their allowance in full without costing the agent its next turn.
      const spent = side.used > side.limit ? side : meters.find(({ used, limit }) => reaches(used, limit))
      if (spent) throw new HaltError(spent.halt.kind, spent.halt.message)
      if (!meters.some(({ used, reserved, limit }) => reaches(used + reserved, limit))) break
      const settled = once(settlements, 'settled', { signal })
      // With no call of its own in flight, the agent is held up by other attempts, and that is not its time.
      await (turn.reserved + side.reserved ? settled : this.#waits.wait(settled))
    }
    for (const [claimed, amount] of claims) claimed.reserved += amount

    return (result, usage) => {
      for (const [claimed, amount] of claims) claimed.reserved -= amount
      const paid = usage ? this.#dollars(usage) : 0
      budget.used += paid
      if (result === 'rejected') side.used++
      if (result === 'answered') {
        calls.used++
        tokens.used += usage ? usage.prompt + usage.completion : 0
        cost.used += paid
      }
      settlements.emit('settled')
    }
  }

  #dollars(usage: Usage): number {
    return this.#price?.(usage) ?? usage.costUsd ?? 0
  }
}

/** Allows for the rounding in a sum of dollars. */
function reaches(amount: number, limit: number): boolean {
  return amount >= limit * (1 - 1e-12)
}

function meter(limit: number, kind: Halt['kind'], message: string): Meter {
  return { limit, used: 0, reserved: 0, halt: { kind, message } }
}

function budgetMeter(budget: Budget): Meter {
  const shared = budgetMeters.get(budget) ?? {
    ...meter(budget.limitUsd, 'budget', `The sweep spent its budget of $${budget.limitUsd}. LAB_BUDGET sets it.`),
    get used() {
      return budget.spentUsd
    },
    set used(dollars) {
      budget.spentUsd = dollars
    },
  }
  budgetMeters.set(budget, shared)
  return shared
}
