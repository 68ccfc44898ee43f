import { readFileSync, readlinkSync } from 'node:fs'
import { join } from 'node:path'
import { expect, it } from 'vitest'
import { tempTree } from '../scenario/testing/temp-tree.ts'
import { describeContainers, sh } from './testing/each-runtime.ts'
import { PATIENTLY, sleeper } from './testing/processes.ts'
import { BARE, built, DOCKERFILES, taskName } from './testing/tasks.ts'

const PATIENT = { timeoutSeconds: 300 }

describeContainers(({ open }) => {
  const name = taskName()
  const prepare = async (environment) => (await open()).prepareTask({ name, environment })
  const script = async (text, more = {}) => ({ ...(await built(BARE)), command: ['sh', '-c', text], ...more })

  it('gives each attempt its own Postgres and Redis, which its sandboxes reach by name', async () => {
    const task = await prepare({
      ...(await built(DOCKERFILES.clients)),
      services: {
        db: {
          ...(await built(DOCKERFILES.postgres)),
          ports: [5432],
          ready: { ...PATIENT, log: /ready to accept connections/ },
        },
        cache: {
          ...(await built(DOCKERFILES.redis)),
          aliases: ['kv.internal'],
          ready: { ...PATIENT, command: 'redis-cli ping' },
        },
      },
    })
    const ask = async (sidecars, sql) => {
      await using sandbox = await task.start({ sidecars })
      const { out, err } = await sh(sandbox, `psql -h db -U postgres -qtAc "${sql}"; redis-cli -h kv.internal incr n`)
      return out + err
    }
    {
      await using first = await task.startSidecars()
      expect(await ask(first, 'create table t as select 42')).toBe('1\n')
      expect(await ask(first, 'table t')).toBe('42\n2\n')
      expect(await first.exec('cache', ['redis-cli', 'get', 'n'])).toEqual({ exitCode: 0, output: '2\n' })
      expect(await first.failure()).toBeUndefined()
    }
    await using second = await task.startSidecars()
    expect(await ask(second, "select to_regclass('t') is null")).toBe('t\n1\n')
  })

  it('starts services in order, each when the last is ready, and tells when one has stopped', async () => {
    const { command, count } = sleeper()
    const slow = `mkdir /www; httpd -p 80 -h /www; sleep 1; echo $WORD > /www/word; until [ -e /quit ]; do sleep 0.1; done; echo bye`
    const checked = await built(`${BARE}HEALTHCHECK --interval=1s --retries=300 CMD test -e /www/word\n`)
    const task = await prepare({
      ...(await built(BARE)),
      services: {
        back: await script(slow, { ports: [80], env: { WORD: 'hi' }, ready: { ...PATIENT, http: '/word' } }),
        front: {
          ...checked,
          command: [
            'sh',
            '-c',
            `mkdir /www; httpd -p 81 -h /www; wget -qO w back/word; sleep 1; mv w /www/word; ${command}`,
          ],
          after: ['back'],
          ready: { ...PATIENT, healthcheck: true },
        },
      },
    })
    await using sidecars = await task.startSidecars()
    await using sandbox = await task.start({ sidecars })
    expect((await sh(sandbox, 'wget -qO- front:81/word back/word')).out).toBe('hi\nhi\n')
    await sidecars.exec('back', ['touch', '/quit'])
    await expect.poll(() => sidecars.failure(), PATIENTLY).toMatch(/The service back has stopped.*bye/s)
    expect(count()).toBe(1)
    await sidecars.stop()
    await expect.poll(count, PATIENTLY).toBe(0)
  })

  it('takes a service without a port that exits with 0 for a job that has finished', async () => {
    const services = { quick: await script(':'), slow: await script('until [ -e /quit ]; do sleep 0.1; done') }
    await using sidecars = await (await prepare({ services })).startSidecars()
    const quit = (name) => sidecars.exec(name, ['touch', '/quit']).catch((error) => error.message)
    for (const name of ['quick', 'slow']) await expect.poll(() => quit(name), PATIENTLY).toMatch('has stopped')
    expect(await sidecars.failure()).toBeUndefined()
  })

  it('ends every command that runs in a service as it exits', async () => {
    const brief = await script('until [ -e /quit ]; do sleep 0.01; done; exit 1')
    const task = await prepare({ services: { brief } })
    for (let round = 0; round < 3; round++) {
      await using sidecars = await task.startSidecars()
      const commands = Array.from({ length: 8 }, () => sidecars.exec('brief', ['sh', '-c', 'sleep 0.2; touch /quit']))
      const failures = (await Promise.allSettled(commands)).flatMap(({ reason }) => reason ?? [])
      expect(failures.filter(({ code }) => code !== 'SERVICE_FAILED')).toEqual([])
      await expect.poll(() => sidecars.failure(), PATIENTLY).toMatch(/The service brief has stopped/)
    }
  })

  it('gives a service files, hands its own back, and reaches a port that it opens late', async () => {
    const dir = await tempTree({ 'site/page': 'from a folder', conf: 'from a file' })
    const files = [
      { source: join(dir, 'site'), target: '/srv/site' },
      { source: join(dir, 'conf'), target: '/srv/site/deep/conf.txt' },
    ]
    const late = 'ln -s /etc/hosts link; until [ -e /go ]; do sleep 0.1; done; exec httpd -f -p 9000'
    const api_server = await script(late, { files, workdir: '/srv/site', ready: { command: 'test -L link' } })
    const task = await prepare({ ...(await built(BARE)), services: { api_server } })
    await using sidecars = await task.startSidecars()
    await using sandbox = await task.start({ sidecars })
    const asking = sh(sandbox, 'until wget -qO- api_server:9000/page api_server:9000/deep/conf.txt; do sleep 0.1; done')
    await sidecars.exec('api_server', ['touch', '/go'])
    expect((await asking).out).toBe('from a folderfrom a file')

    const out = await tempTree()
    expect(await sidecars.copyOut('api_server', '/srv/site', out)).toEqual({ kb: 1, omitted: [] })
    await sidecars.copyOut('api_server', '/srv/site/page', out)
    expect(await sidecars.copyOut('api_server', '/missing', out)).toBeUndefined()
    const copies = ['page', 'site/deep/conf.txt'].map((path) => readFileSync(join(out, path), 'utf8'))
    expect([...copies, readlinkSync(join(out, 'site/link'))]).toEqual(['from a folder', 'from a file', '/etc/hosts'])
    const slow = await sidecars.exec('api_server', ['sleep', '600'], undefined, AbortSignal.timeout(100))
    expect(slow.stopped).toBe(true)
  })

  it('says why a service did not get ready, and stops the others', async () => {
    const { command, count } = sleeper()
    const failing = async (db) =>
      (await prepare({ services: { other: await script(command), db: { ...db, after: ['other'] } } })).startSidecars()
    await expect(failing(await script('echo no password; exit 3', { ports: [1], ready: PATIENT }))).rejects.toThrow(
      /The service db did not get ready. It exited.*no password/s,
    )
    await expect(failing(await script('sleep 600', { ports: [1], ready: { timeoutSeconds: 1 } }))).rejects.toThrow(
      /The service db did not get ready. Port 1 is not open after 1 s/,
    )
    await expect(
      failing(await script('sleep 600', { ready: { command: 'sleep 900', timeoutSeconds: 1 } })),
    ).rejects.toThrow(/The service db did not get ready. `sleep 900` does not succeed after 1 s/)
    await expect.poll(count, PATIENTLY).toBe(0)
  })

  it.each([
    [{ a: { image: 'x', after: ['b'] } }, 'The service a starts after b, which is not one of the services.'],
    [{ a: { image: 'x', after: ['b'] }, b: { image: 'x', after: ['a'] } }, 'b starts after a, which waits for it'],
    [{ localhost: { image: 'x' } }, 'cannot be reached as "localhost"'],
    [{ a: {} }, 'The service a needs an image or a dockerfile.'],
  ])('refuses %j', async (services, message) => {
    await expect(prepare({ services })).rejects.toThrow(message)
  })
})
