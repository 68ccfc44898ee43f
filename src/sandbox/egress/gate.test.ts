import { once } from 'node:events'
import { createServer } from 'node:http'
import { expect, it, onTestFinished } from 'vitest'
import { describeEachRuntime, httpService, sh } from '../testing/each-runtime.ts'

async function listen() {
  const visits = []
  const server = createServer((request, response) => response.end(`visit ${visits.push(request.url)}`))
  await once(server.listen(0, '127.0.0.1'), 'listening')
  onTestFinished(() => server.close())
  return { port: server.address().port, visits, close: () => once(server.close(), 'close') }
}

/** The listeners are on the harness's loopback, which curl would not ask a proxy for. `-p` asks for a tunnel. */
const get = (url, flags = '') =>
  `curl -s ${flags} --noproxy '' -o /dev/null -w '%{http_connect} %{http_code}\\n' ${url}`

describeEachRuntime(({ start }) => {
  it('lets commands reach only the hosts of the moment, and tells of each connection', async () => {
    const [wanted, other, closed] = await Promise.all([listen(), listen(), listen()])
    await closed.close()
    const [a, b, c] = [wanted, other, closed].map(({ port }) => `127.0.0.1:${port}`)
    const seen = []
    const own = httpService(8080, (_, response) => response.writeHead(204).end())
    await using sandbox = await start({ network: [a, c], services: [own], onEgress: (it) => seen.push(it) })
    const calls = [get(`${a}/plain`), get(`${a}/tunnel`, '-p'), get(b), get(b, '-p'), get(c), get(sandbox.origin(own))]
    expect((await sh(sandbox, calls.join('\n'))).out).toBe('000 200\n200 200\n000 403\n403 000\n000 502\n000 204\n')
    expect(seen.map(({ host, port, outcome }) => `${host}:${port} ${outcome}`)).toEqual([
      ...[`${a} allowed`, `${a} allowed`],
      ...[`${b} refused`, `${b} refused`, `${c} failed`],
    ])

    sandbox.allow([b])
    expect((await sh(sandbox, `${get(a)}; ${get(`${b}/later`)}`)).out).toBe('000 403\n000 200\n')
    sandbox.allow(['*'])
    expect((await sh(sandbox, get(a))).out).toBe('000 403\n')
    expect(seen.at(-1).reason).toContain('a wildcard does not cover this machine')
    expect([wanted.visits, other.visits]).toEqual([['/plain', '/tunnel'], ['/later']])
  })
})
