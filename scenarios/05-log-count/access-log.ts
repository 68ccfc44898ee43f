import { seeded } from '../_shared/random.ts'

const PATHS = ['/', '/login', '/cart', '/api/orders', '/items/500', '/search?q=lamp&limit=500', '/errors/500.html']
const STATUSES = [...Array<number>(24).fill(200), 201, 301, 304, 304, 403, 404, 404, 500, 502, 503]
const AGENTS = [
  'Mozilla/5.0 (X11; Linux x86_64; rv:128.0) Gecko/20100101 Firefox/128.0',
  'Mozilla/5.0 (iPhone; CPU iPhone OS 17_5 like Mac OS X) Mobile/15E148',
  'curl/8.5.0',
  'uptime-probe/2.1 (alerts on 500 and 503)',
]

/** 6,000 requests. 500 also turns up as a size, as a response time, in paths and in a user agent. */
export function accessLog(): { text: string; serverErrors: number } {
  const random = seeded(505_027)
  const orDecoy = (max: number): number => (random.chance(0.04) ? 500 : random.int(1, max))
  let time = Date.UTC(2026, 2, 9)
  let serverErrors = 0
  const lines = Array.from({ length: 6000 }, () => {
    time += random.int(0, 25_000)
    const status = random.pick(STATUSES)
    if (status === 500) serverErrors++
    const stamp = `09/Mar/2026:${new Date(time).toISOString().slice(11, 19)} +0000`
    const request = `${random.pick(['GET', 'GET', 'GET', 'POST'])} ${random.pick(PATHS)} HTTP/${random.pick(['1.1', '2.0'])}`
    const client = `${random.pick(['192.0.2', '198.51.100', '203.0.113'])}.${random.int(1, 254)}`
    return `${client} - - [${stamp}] "${request}" ${status} ${orDecoy(48_000)} "-" "${random.pick(AGENTS)}" ${orDecoy(900)}\n`
  })
  return { text: lines.join(''), serverErrors }
}
