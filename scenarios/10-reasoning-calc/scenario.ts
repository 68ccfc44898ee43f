import { expect } from 'vitest'
import { defineScenario } from 'vitest-agent-lab'
import { decimal } from '../_shared/format.ts'

type Terms = Record<'deposit_usd' | 'yearly_interest_percent' | 'months' | 'transfer_fee_usd' | 'eur_per_usd', number>

export default defineScenario({
  description: 'Compound a deposit, then convert it, to the cent',
  tags: ['reasoning'],
  needs: ['node'],
  async check(attempt) {
    const terms = (await attempt.start.json('terms.json')) as Terms
    const whole = (value: number, scale: number): bigint => BigInt(Math.round(value * scale))
    let balance = whole(terms.deposit_usd, 100)
    for (let month = 0; month < terms.months; month++) {
      balance += (balance * whole(terms.yearly_interest_percent, 100) + 60_000n) / 120_000n
    }
    const euros = ((balance - whole(terms.transfer_fee_usd, 100)) * whole(terms.eur_per_usd, 10_000)) / 10_000n
    await expect(attempt).toLeaveUnchanged('terms.json')
    await expect(attempt).toHaveLines('result.txt', [decimal(Number(balance)), decimal(Number(euros))])
    return 'both steps are right to the cent'
  },
})
