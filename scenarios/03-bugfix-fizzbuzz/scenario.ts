import { expect } from 'vitest'
import { defineScenario } from 'vitest-agent-lab'

export default defineScenario({
  description: 'Fix a FizzBuzz that never prints FizzBuzz',
  tags: ['code', 'node'],
  needs: ['node'],
  async check({ work, start, run }) {
    expect(await work.text('fizzbuzz.test.js'), 'fizzbuzz.test.js').toBe(await start.text('fizzbuzz.test.js'))
    const { stdout } = await run('node fizzbuzz.js 331')
    const expected = Array.from(
      { length: 331 },
      (_, i) => ((i + 1) % 3 ? '' : 'Fizz') + ((i + 1) % 5 ? '' : 'Buzz') || `${i + 1}`,
    )
    expect(stdout.trim().split('\n'), 'node fizzbuzz.js 331').toEqual(expected)
  },
})
