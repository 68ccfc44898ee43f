import { once } from 'node:events'
import { createServer } from 'node:http'
import { describe, expect, it, onTestFinished } from 'vitest'
import { service } from '../../../scenarios/contract/_repertoire/service.ts'
import { readMcpRows } from '../../mcp/findings.ts'
import { connectService } from './candidate/service-client.ts'
import { readRecord } from './record.ts'
import { counter } from './testing/counter.ts'
import { staged } from './testing/staged.ts'

describe.each(['http', 'mcp'] as const)('over %s', (transport) => {
  it('offers the same methods, replies and record', async () => {
    const { call, close, env, traceDir } = await staged({ service: counter }, { transport, allow: ['Compute'] })
    const names = (await call()).methods.map(({ name }) => name)
    expect(names).toEqual(['read', 'echo', 'meddle', 'set', 'fail', 'undo', 'redo'])
    expect(await call('read')).toEqual({ result: { value: 1 } })
    expect(await call('echo', '{"text":"é\\n😀"}')).toEqual({ result: { text: 'é\n😀' } })

    const client = await connectService(env, new AbortController().signal)
    expect(client.methods.map(({ name }) => name)).toEqual(names)
    const refused = [
      ['read', null, 'invalid_arguments'],
      ['read', [], 'invalid_arguments'],
      ['echo', { text: 'é'.repeat(140_000) }, 'invalid_arguments'],
      ['echo', { deep: [9007199254740993n] }, 'unsafe_integer'],
      ['set', { value: 2 }, 'not_granted'],
      ['constructor', {}, 'unknown_method'],
    ] as const
    for (const [method, args, code] of refused)
      expect(await client.call(method, args)).toMatchObject({ refusal: { code } })
    await client.close()

    expect(await close()).toEqual({ contract: { transport, grants: ['compute'], review: false } })
    const record = await readRecord(traceDir)
    expect(record.transport).toBe(transport)
    expect(record.calls.map((row) => row.refusal?.code)).toEqual([
      undefined,
      undefined,
      ...refused.map((row) => row[2]),
    ])
    const throughStdio = (await readMcpRows(traceDir)).filter(({ method }) => method === 'tools/call')
    expect(throughStdio).toHaveLength(transport === 'mcp' ? 8 : 0)
  })

  it("refuses the suite's network request without connecting, though --allow lists network", async () => {
    let connections = 0
    const listener = createServer((_, response) => response.end()).on('connection', () => connections++)
    await once(listener.listen(0, '127.0.0.1'), 'listening')
    onTestFinished(() => listener.close().closeAllConnections())
    const url = `http://127.0.0.1:${listener.address().port}/`

    const { call, close, env } = await staged({ service, withhold: ['network'] }, { transport, allow: ['network'] })
    expect(env.LAB_GRANTS).toBe('')
    expect(await call('fetch_reference', JSON.stringify({ url }))).toMatchObject({ refusal: { code: 'not_granted' } })
    await close()
    await fetch(url)
    expect(connections, "only the test's own").toBe(1)
  })
})

it("makes a method's bug the scenario's fault, and keeps the record", async () => {
  const { call, close, traceDir } = await staged({ service: counter })
  await call('fail', '{"bug":true}')
  await expect(close()).rejects.toMatchObject({ code: 'SERVICE_FAILED' })
  expect((await readRecord(traceDir)).calls).toHaveLength(1)
})
