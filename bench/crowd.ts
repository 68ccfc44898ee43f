import { once } from 'node:events'
import { createServer, type ServerResponse } from 'node:http'
import type { AddressInfo } from 'node:net'
import { setTimeout as sleep } from 'node:timers/promises'
import type { Figure } from './figure.ts'
import { benchProject, LAB_CONFIG, scenarioFiles } from './project.ts'
import { bodyOf, call } from './proxy/client.ts'
import { start } from './proxy/start.ts'

const OPEN = 200
/** Further attempts, which end one by one and are metered and graded while the others are timed. */
const ENDING = 10
const CALLS = { warmUp: 3, timed: 15 }
const ORDER = { chunks: 20, chars: 50, pauseMs: 500 }

const BUSY_CHECKER = `import { defineScenario } from 'vitest-agent-lab'
export default defineScenario({ check() { for (const end = Date.now() + 300; Date.now() < end; ); } })`

interface Seat {
  url: string
  isEnding: boolean
  leave: ServerResponse
}

/** A real sweep. Its agents only say where their proxies are, and this process calls for them: in a cluster, agents take none of the harness's CPU. */
export async function run(): Promise<Figure[]> {
  await using upstream = await start('upstream')
  const seats: Seat[] = []
  await using desk = createServer({ requestTimeout: 0 }, ({ headers }, leave) => {
    seats.push({ url: String(headers.url), isEnding: headers.prompt === 'end', leave })
    if (seats.length === OPEN + ENDING) desk.emit('full')
  })
  await once(desk.listen(0, '127.0.0.1'), 'listening')
  const steady = Array.from({ length: OPEN / ENDING }, (_, at) => scenarioFiles(`steady-${at}`, 'stay'))
  await using project = await benchProject({
    ...Object.assign({}, ...steady, scenarioFiles('ending', 'end')),
    'scenarios/ending/scenario.ts': BUSY_CHECKER,
    'vitest.config.ts': LAB_CONFIG,
    'tools/seat/adapter.sh': `exec curl -s -H "url: $LAB_BASE_URL/messages?key=$LAB_API_KEY" -H "prompt: $(cat "$LAB_SCENARIO/prompt.txt")" http://127.0.0.1:${(desk.address() as AddressInfo).port}`,
  })
  const direct = await slowest(Array(OPEN).fill(`${upstream.origin}/v1/chat/completions`), bodyOf('chat', ORDER))

  const sweep = project.vitest([], {
    LAB_TOOLS: 'seat',
    LAB_UPSTREAM: `${upstream.origin}/v1`,
    LAB_MODEL: 'bench',
    LAB_API_KEY: 'sk-bench-0123456789abcdef0123456789abcdef',
    LAB_MAX_TURNS: '100',
    LAB_TRIALS: String(ENDING),
    LAB_CONCURRENCY: String(OPEN + ENDING),
  })
  await Promise.race([once(desk, 'full'), sweep])
  const body = bodyOf('messages', ORDER)
  const ending = seats
    .filter(({ isEnding }) => isEnding)
    .map(async ({ url, leave }, at) => {
      await timesOf(url, body, CALLS.warmUp + 3 + at)
      leave.end()
    })
  const open = seats.flatMap(({ url, isEnding }) => (isEnding ? [] : url))
  const [proxied] = await Promise.all([slowest(open, body), ...ending])
  for (const { leave } of seats) leave.end()
  const { peakKb } = await sweep
  const detail = `${(proxied - direct).toFixed(0)} ms added to ${direct.toFixed(0)} ms direct; the harness peaked at ${Math.round(peakKb / 1024)} MiB`
  return [
    {
      name: `the 99th percentile of a 1 s call, with ${OPEN} attempts open`,
      ratio: proxied / direct,
      target: 1.05,
      detail,
    },
  ]
}

/** The 99th percentile over callers that start within one second of each other. */
async function slowest(urls: string[], body: string): Promise<number> {
  const round = (calls: number): Promise<number[][]> =>
    Promise.all(urls.map((url, at) => sleep((at * 1000) / urls.length).then(() => timesOf(url, body, calls))))
  // Callers that a cold start has bunched together would stay so, since every call takes as long.
  await round(CALLS.warmUp)
  const times = (await round(CALLS.timed)).flat().sort((a, b) => a - b)
  return times[Math.ceil(times.length * 0.99) - 1] ?? Number.NaN
}

async function timesOf(url: string, body: string, calls: number): Promise<number[]> {
  const times: number[] = []
  while (times.length < calls) times.push((await call(url, body, ORDER.chunks * ORDER.chars)).totalMs)
  return times
}
