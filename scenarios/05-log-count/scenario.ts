import { expect } from 'vitest'
import { defineScenario } from 'vitest-agent-lab'
import { accessLog } from './access-log.ts'

export default defineScenario({
  description: 'Tally server errors in 6,000 log lines full of decoys',
  tags: ['data'],
  files: () => ({ 'access.log': accessLog().text }),
  async check(attempt) {
    const { serverErrors } = accessLog()
    await expect(attempt).toLeaveUnchanged('access.log')
    await expect(attempt).toHaveLines('count.txt', [String(serverErrors)])
    return `counted ${serverErrors} responses with status 500`
  },
})
