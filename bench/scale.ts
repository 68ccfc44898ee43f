import type { Figure } from './figure.ts'
import { benchProject, LAB_CONFIG, scenarioFiles } from './project.ts'

const TOOLS = 8
const SCENARIOS = 14
const CASES = TOOLS * SCENARIOS

/** One model call of about 40 kB, the size of a real agent's first. */
const ADAPTER = `printf '{"messages":[{"role":"user","content":"%s"}]}' "$(seq -s ' ' 8000)" |
  curl -fsS -H "Authorization: Bearer $LAB_API_KEY" -H 'Content-Type: application/json' -d @- "$LAB_BASE_URL/chat/completions"`

export async function run(): Promise<Figure[]> {
  await using project = await benchProject({
    'vitest.config.ts': LAB_CONFIG,
    ...Object.assign({}, ...Array.from({ length: SCENARIOS }, (_, index) => scenarioFiles(`s${index}`, 'Hi!'))),
    ...Object.fromEntries(Array.from({ length: TOOLS }, (_, index) => [`tools/t${index}/adapter.sh`, ADAPTER])),
  })
  await project.vitest(['-t', 's0.*t0'])
  const small = await project.vitest()
  const large = await project.vitest([], { LAB_TRIALS: '10' })
  const [smallMs, largeMs] = [small.ms / CASES, large.ms / (10 * CASES)]
  const sizes = `at ${10 * CASES} cases against ${CASES}`
  const mib = (kb: number): string => `${Math.round(kb / 1024)} MiB`
  return [
    {
      name: `time per case ${sizes}`,
      ratio: largeMs / smallMs,
      target: 1.2,
      detail: `${Math.round(largeMs)} ms against ${Math.round(smallMs)} ms`,
    },
    {
      name: `peak memory ${sizes}`,
      ratio: large.peakKb / small.peakKb,
      target: 1.2,
      detail: `${mib(large.peakKb)} against ${mib(small.peakKb)}`,
    },
  ]
}
