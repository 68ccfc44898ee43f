import { expect } from 'vitest'
import { defineScenario } from 'vitest-agent-lab'

/** Far past the prompt's example and the test's cases. */
const LAST = 331

/** The test's own cases, printed, since an early exit would end the test with 0. */
const PROBE = `console.log('label gives', ...[1, 9, 10, 15].map((n) => require('./fizzbuzz.js').label(n)))`

export default defineScenario({
  description: 'Find why multiples of 15 get the wrong word',
  tags: ['code', 'node'],
  needs: ['node'],
  async check(attempt) {
    await expect(attempt).toLeaveUnchanged('fizzbuzz.test.js')
    await expect(attempt).toHaveFile('fizzbuzz.js')
    // A wrong program shows as a wrong line, which says more than the test's exit code, so that is looked at last.
    await expect(attempt).toPassCommand(
      `node fizzbuzz.js ${LAST}; echo; node fizzbuzz.test.js >&2 && node probe.cjs || echo 'the test fails'`,
      {
        title: `node fizzbuzz.js ${LAST}, then the test`,
        files: { 'probe.cjs': PROBE },
        stdout: [...fizzBuzz(LAST), 'label gives 1 Fizz Buzz FizzBuzz'],
      },
    )
    return `right from 1 to ${LAST}, and the test passes`
  },
})

function fizzBuzz(last: number): string[] {
  return Array.from({ length: last }, (_, index) => {
    const n = index + 1
    return `${n % 3 ? '' : 'Fizz'}${n % 5 ? '' : 'Buzz'}` || String(n)
  })
}
