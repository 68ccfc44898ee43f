import { expect } from 'vitest'
import { defineScenario } from 'vitest-agent-lab'
import { GO_TIMEOUT_SECONDS, rebuild } from '../_shared/go.ts'

const COUNTS = [0, 1, 1543, 10_000]

export default defineScenario({
  description: 'Implement and compile a prime generator in Go',
  tags: ['code', 'go'],
  needs: ['go'],
  async check(attempt) {
    await expect(attempt).toHaveFile('main.go')
    await expect(attempt).toHaveLines('primes.txt', firstPrimes(100))
    await expect(attempt).toHaveFile('primes')
    const runs = `for n in ${COUNTS.join(' ')}; do echo "./primes $n"; ./primes $n; echo; done`
    await expect(attempt).toPassCommand(`${rebuild('primes', '7')}\n${runs}`, {
      title: `primes, rebuilt and run for ${COUNTS.join(', ')}`,
      stdout: COUNTS.flatMap((count) => [`./primes ${count}`, ...firstPrimes(count)]),
      timeoutSeconds: GO_TIMEOUT_SECONDS,
    })
    return 'the source builds, and is right for counts that the prompt does not name'
  },
})

function firstPrimes(count: number): string[] {
  const primes: number[] = []
  for (let n = 2; primes.length < count; n++) {
    const stop = primes.find((prime) => prime * prime > n || n % prime === 0)
    if (stop === undefined || stop * stop > n) primes.push(n)
  }
  return primes.map(String)
}
