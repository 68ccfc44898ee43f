import { expect } from 'vitest'
import { defineScenario } from 'vitest-agent-lab'

export default defineScenario({
  description: 'Load a table into a Redis server',
  tags: ['environment'],
  environment: {
    dockerfile: 'environment/Dockerfile',
    services: {
      cache: {
        dockerfile: 'environment/Dockerfile',
        command: ['redis-server', '--protected-mode', 'no', '--save', ''],
        port: 6379,
        ready: { log: 'Ready to accept connections' },
      },
    },
  },
  async check(attempt) {
    const totals = new Map<string, number>()
    for (const row of (await attempt.start.lines('stock.csv')).slice(1)) {
      const [product = '', quantity] = row.split(',')
      totals.set(product, (totals.get(product) ?? 0) + Number(quantity))
    }
    await expect(attempt).toLeaveUnchanged('stock.csv')
    await expect(attempt).toPassCommand('redis-cli -h cache hgetall stock | paste -d= - - | sort', {
      title: 'the stock in Redis',
      stdout: [...totals].map(([product, total]) => `${product}=${total}`).sort(),
    })
  },
})
