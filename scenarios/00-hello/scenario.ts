import { expect } from 'vitest'
import { defineScenario } from 'vitest-agent-lab'

export default defineScenario({
  description: 'Answer a greeting, to show what one model call costs',
  tags: ['baseline'],
  scripted: { steps: false, answer: 'Hello! What shall we work on?' },
  check({ completedTurns, answer }) {
    expect(completedTurns, 'model round trips that completed').toBeGreaterThan(0)
    expect(answer, "the model's reply").toMatch(/\S/)
    return 'a model round trip completed'
  },
})
