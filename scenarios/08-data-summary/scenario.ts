import { expect } from 'vitest'
import { defineScenario } from 'vitest-agent-lab'
import { sales, salesCsv } from './sales.ts'

export default defineScenario({
  description: 'Work out revenue and the best day from 2,500 orders',
  tags: ['data'],
  needs: ['node'],
  files: () => ({ 'sales.csv': salesCsv() }),
  async check(attempt) {
    const days = new Map<string, number>()
    for (const { date, quantity, cents, status } of sales()) {
      if (status !== 'refunded') days.set(date, (days.get(date) ?? 0) + quantity * cents)
    }
    const [topDay, topCents] = [...days].reduce((top, day) => (day[1] > top[1] ? day : top))
    const total = [...days.values()].reduce((sum, cents) => sum + cents) / 100
    await expect(attempt).toLeaveUnchanged('sales.csv')
    await expect(attempt).toHaveJson('summary.json', { total, top_day: topDay, top_day_total: topCents / 100 })
    return `the total is ${total}, and the top day ${topDay}`
  },
})
