import { once } from 'node:events'
import { symlink } from 'node:fs/promises'
import { type AddressInfo, connect, createServer } from 'node:net'
import { join } from 'node:path'
import { Duplex, PassThrough } from 'node:stream'
import { text } from 'node:stream/consumers'
import { HttpResponse, http, passthrough } from 'msw'
import { describe, expect, it, onTestFinished, vi } from 'vitest'
import { tempTree } from './testing/temp-tree.ts'
import { serveWeb, type WebOptions } from './web.ts'

async function start(options: WebOptions) {
  const web = serveWeb(options)
  const listener = createServer(web.accept).listen(0, '127.0.0.1')
  await once(listener, 'listening')
  onTestFinished(async () => {
    await web.close()
    listener.close()
  })
  const { port } = listener.address() as AddressInfo
  const get = (path: string, init?: RequestInit) => fetch(`http://127.0.0.1:${port}${path}`, init)
  // fetch would tidy the path before sending it.
  const raw = (line: string) => {
    const socket = connect(port, '127.0.0.1')
    socket.write(`${line} HTTP/1.1\r\nHost: tomolab-web\r\nConnection: close\r\n\r\n`)
    return text(socket)
  }
  return { web, get, raw, body: async (path: string) => (await get(path)).text() }
}

describe('handlers', () => {
  it('match by lab-web URL or by bare path, whatever host the request used', async () => {
    const { body, raw } = await start({
      handlers: [
        http.get('http://lab-web/items/:id', ({ params }) => HttpResponse.text(`item ${params.id}`)),
        http.get('/search', ({ request }) => HttpResponse.text(new URL(request.url).search)),
      ],
    })
    expect(await body('/items/7')).toBe('item 7')
    expect(await body('/search?q=1')).toBe('?q=1')
    expect(await raw('GET /items/8')).toContain('item 8')
    expect(await raw('GET http://lab-web/items/9')).toContain('item 9')
  })

  it('get the body and headers, and set the status and cookies', async () => {
    const { get } = await start({
      handlers: [
        http.post('/echo', async ({ request }) => {
          const echo = [await request.json(), request.headers.get('x-key')]
          return HttpResponse.json(echo, { status: 201, headers: { 'set-cookie': 'a=1' } })
        }),
      ],
    })
    const response = await get('/echo', { method: 'POST', body: '{"é":1}', headers: { 'x-key': 'k' } })
    expect([response.status, response.headers.get('set-cookie')]).toEqual([201, 'a=1'])
    expect(await response.json()).toEqual([{ é: 1 }, 'k'])
  })

  it('come before static files, unless they decline', async () => {
    const { body } = await start({
      handlers: [
        http.get('/a', () => HttpResponse.text('handler')),
        http.get('/b', () => {}),
        http.get('/c', passthrough),
      ],
      staticDir: await tempTree({ a: 'file a', b: 'file b', c: 'file c' }),
    })
    expect([await body('/a'), await body('/b'), await body('/c')]).toEqual(['handler', 'file b', 'file c'])
  })

  it('given as a function have their own state in each server', async () => {
    const handlers: WebOptions['handlers'] = (msw) => {
      let count = 0
      return [msw.http.get('/', () => msw.HttpResponse.text(String(++count)))]
    }
    const [first, second] = [await start({ handlers }), await start({ handlers })]
    expect([await first.body('/'), await first.body('/'), await second.body('/')]).toEqual(['1', '2', '1'])
  })

  it('redirect on the origin that the client used', async () => {
    const { get } = await start({ handlers: [http.get('/old', () => HttpResponse.redirect('http://lab-web/new'))] })
    expect((await get('/old', { redirect: 'manual' })).headers.get('location')).toBe('/new')
  })

  it('can drop the connection on purpose', async () => {
    const { web, get } = await start({ handlers: [http.get('/', () => HttpResponse.error())] })
    await expect(get('/')).rejects.toThrow('fetch failed')
    expect(web).toMatchObject({ fetches: [{ status: 0 }], errors: [] })
  })

  it('that throw are reported, and their message is kept from the client', async () => {
    const { web, get } = await start({ handlers: [http.get('/', () => Promise.reject(new Error('the answer is 42')))] })
    const response = await get('/')
    expect([response.status, await response.text()]).toEqual([500, 'The web fixture failed.\n'])
    expect(web.errors).toMatchObject([
      { code: 'WEB_FIXTURE_FAILED', message: expect.stringContaining('GET / threw: the answer is 42') },
    ])
  })

  it('whose stream breaks are reported', async () => {
    const stream = new ReadableStream({ pull: (controller) => controller.error(new Error('broken')) })
    const { web, body } = await start({ handlers: [http.get('/', () => new Response(stream))] })
    await expect(body('/')).rejects.toThrow()
    expect(web.errors).toMatchObject([{ message: expect.stringContaining('broken') }])
  })
})

describe('static files', () => {
  it.each([
    ['/', 'index.html', 'text/html; charset=utf-8'],
    ['/docs', 'docs/index.html', 'text/html; charset=utf-8'],
    ['/a.json?v=2', 'a.json', 'application/json'],
    ['/caf%C3%A9%20menu.CSV', 'café menu.CSV', 'text/csv; charset=utf-8'],
    ['/blob', 'blob', 'application/octet-stream'],
  ])('serves %s', async (path, file, type) => {
    const { get } = await start({ staticDir: await tempTree({ [file]: 'é' }) })
    const response = await get(path)
    expect([response.status, response.headers.get('content-type'), await response.text()]).toEqual([200, type, 'é'])
  })

  it('never come from outside the folder', async () => {
    const parent = await tempTree({ secret: 'SECRET', 'web/a': '' })
    await symlink('../secret', join(parent, 'web/link'))
    const { web, raw } = await start({ staticDir: join(parent, 'web') })
    for (const path of [
      '/../secret',
      '/%2e%2e/secret',
      '/..%2fsecret',
      '/link',
      `/${encodeURI(parent)}/secret`,
      '/a%00',
    ]) {
      expect(await raw(`GET ${path}`)).toMatch(/^HTTP\/1.1 404/)
    }
    expect(web.errors).toEqual([])
  })

  it('redirect a folder to a path, never to another host', async () => {
    const { raw } = await start({ staticDir: await tempTree({ 'docs/index.html': '' }) })
    expect(await raw('GET /.//docs?a=1')).toMatch(/\r\nlocation: \/docs\/\?a=1\r\n/)
  })
})

describe('the record', () => {
  it("has every request, and does not blame the fixtures for the client's mistakes", async () => {
    const { web, get, raw } = await start({ staticDir: await tempTree({ a: 'abc' }) })
    await get('/a?x=1')
    expect((await get('/a', { method: 'HEAD' })).headers.get('content-length')).toBe('3')
    await get('/a', { method: 'DELETE' })
    await get('/missing')
    await get('/%zz')
    await raw('TRACE /a')
    await get('/a', { method: 'POST', body: Buffer.alloc(8 * 2 ** 20 + 1) })
    expect(web.fetches.map(({ method, path, status }) => `${method} ${path} ${status}`)).toEqual([
      'GET /a?x=1 200',
      'HEAD /a 200',
      'DELETE /a 405',
      'GET /missing 404',
      'GET /%zz 400',
      'TRACE /a 400',
      'POST /a 413',
    ])
    expect(web.errors).toEqual([])
  })

  it('keeps a request that was still waiting at the close', async () => {
    const { web, get } = await start({ handlers: [http.get('/', () => new Promise<never>(() => {}))] })
    const reply = get('/').catch((error) => error.message)
    await vi.waitUntil(() => web.fetches.length, { timeout: 60_000 })
    await web.close()
    expect(await reply).toBe('fetch failed')
    expect(web).toMatchObject({ fetches: [{ path: '/', status: 0 }], errors: [] })
  })
})

it('serves a connection that is not a socket', async () => {
  const web = serveWeb({ staticDir: await tempTree({ a: 'over a relay' }) })
  const [up, down] = [new PassThrough(), new PassThrough()]
  web.accept(Duplex.from({ readable: up, writable: down }))
  up.write('GET /a HTTP/1.1\r\nHost: lab-web\r\nConnection: close\r\n\r\n')
  expect(await text(down)).toMatch(/^HTTP\/1.1 200.*over a relay$/s)
  await web.close()
})
