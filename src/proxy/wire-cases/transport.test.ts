import { once } from 'node:events'
import { request } from 'node:http'
import { text as readAll } from 'node:stream/consumers'
import { setImmediate as tick } from 'node:timers/promises'
import zlib from 'node:zlib'
import { describe, expect, it } from 'vitest'
import { chunk, DONE, sse, sseText } from '../../testing/fake-upstream.ts'
import { DIALECTS, MODES, TOKEN } from '../testing/clients.ts'
import { eventsOf, everyByte, failure, gate, hello, PATHS, pieceSource, rig } from '../testing/rig.ts'

const STOP = chunk({}, 'stop')
const TEXT = 'é 日本 🙂'
const ERRORS = [
  ['an error chunk', { error: { message: 'GPU fell over' } }, 'GPU fell over'],
  ['the finish reason "error"', chunk({}, 'error'), 'finish reason'],
  ['an `error:` field', 'error: {"message":"GPU fell over"}\n\n', 'GPU fell over'],
]

describe.each(MODES)('$dialect, stream: $stream', (mode) => {
  /** An upstream that sends some text, and goes on once a streaming client has it. */
  const afterText = async (goOn) => {
    const { open, opened } = gate()
    const lab = await rig(() => async (response) => {
      await new Promise((resolve) => response.write(sseText(chunk({ content: 'So' })), resolve))
      if (mode.stream) await opened
      goOn(response)
    })
    return { lab, call: lab.ask(mode, { onText: open }) }
  }

  it('passes text on before the upstream has finished', async () => {
    const { call } = await afterText((response) => response.end(sseText(chunk({ content: ' far' }), STOP, DONE)))
    expect((await call).text).toBe('So far')
  })

  it.each(ERRORS)('fails in the dialect on %s after text, and records an upstream fault', async (_, event, words) => {
    const { lab, call } = await afterText((response) => response.end(sseText(event, DONE)))
    expect((await failure(call)).message).toContain(words)
    expect((await lab.proxy.close()).brokenStream).toContain(words)
    expect(await lab.rows('latency')).toMatchObject([{ status: 200, stream_err: true }])
    expect(await lab.rows('replies')).toEqual([])
  })

  it.each(ERRORS)('uses a real status for %s before any text', async (_, event, words) => {
    const lab = await rig(() => sse(chunk({ role: 'assistant' }), event))
    expect(await failure(lab.ask(mode))).toMatchObject({ status: 502, message: expect.stringContaining(words) })
  })

  it.each(['drops', 'ends'])('fails, with no half call, when the connection %s before a finish reason', async (how) => {
    const half = chunk({ tool_calls: [{ index: 0, id: 'a', function: { name: 'half_a_call', arguments: '{"pa' } }] })
    const { lab, call } = await afterText((response) =>
      response.write(sseText(half), () => (how === 'drops' ? response.destroy() : response.end())),
    )
    expect((await failure(call)).message).toContain('broke off')
    expect((await lab.proxy.close()).brokenStream).toContain('broke off')
    expect(lab.file('agent-resp-1.txt')).not.toContain('half_a_call')
  })

  it.each([
    [400, "This model's maximum context length is 8192 tokens"],
    [500, 'the request exceeds the available context size, try increasing it'],
  ])('turns a %i about an over-long prompt into the form that clients recover from', async (status, message) => {
    const lab = await rig(() => Response.json({ error: { message } }, { status }))
    const error = await failure(lab.ask(mode))
    expect(error).toMatchObject({ status: 400, message: expect.stringContaining(message) })
    if (mode.dialect === 'messages') expect(error.error.error.message).toMatch(/^prompt is too long/)
    else if (mode.dialect === 'gemini') expect(error.message).toContain('INVALID_ARGUMENT')
    else expect(error.code).toBe('context_length_exceeded')
    expect((await lab.proxy.close()).halt).toBeUndefined()
  })

  it('keeps the status and Retry-After of a 429 that it cannot wait out, in a body of the dialect', async () => {
    const lab = await rig(() => new Response('Slow down', { status: 429, headers: { 'retry-after': '7' } }))
    const error = await failure(lab.ask(mode))
    expect(error).toMatchObject({ status: 429, message: expect.stringContaining('Slow down') })
    if (mode.dialect === 'gemini') {
      expect(JSON.parse(error.message).error).toMatchObject({
        status: 'RESOURCE_EXHAUSTED',
        details: [{ '@type': 'type.googleapis.com/google.rpc.RetryInfo', retryDelay: '7s' }],
      })
    } else expect([error.type, error.headers.get('retry-after')]).toEqual(['rate_limit_error', '7'])
  })

  it('reads comments, CRLF and `data:` without a space, and re-emits no comment', async () => {
    const body = `: keep-alive\r\n\r\ndata:${JSON.stringify(chunk({ content: 'So' }, 'stop'))}\r\n\r\n: keep-alive\r\n\r\ndata:[DONE]\r\n\r\n`
    const lab = await rig(undefined, { source: pieceSource(() => everyByte(body)) })
    expect((await lab.ask(mode)).text).toBe('So')
    await lab.proxy.close()
    expect(lab.file('agent-resp-1.txt')).not.toContain('keep-alive')
  })

  it('decodes characters of a reply that is split at every byte', async () => {
    const body = sseText(chunk({ content: TEXT }), STOP, DONE)
    const lab = await rig(undefined, { source: pieceSource(() => everyByte(body)) })
    expect((await lab.ask(mode)).text).toBe(TEXT)
    await lab.proxy.close()
    expect(lab.file('resp-1.txt')).toBe(body)
  })

  it('inflates a compressed reply or error, and passes on neither its encoding nor its length', async () => {
    const zipped = (text, status) =>
      new Response(zlib.gzipSync(text), { status, headers: { 'content-encoding': 'gzip' } })
    const lab = await rig((_, index) =>
      index ? zipped('{"error":"Bad role"}', 400) : zipped(sseText(chunk({ content: 'So' }), STOP, DONE), 200),
    )
    expect((await lab.ask(mode)).text).toBe('So')
    expect(await failure(lab.ask(mode))).toMatchObject({ status: 400, message: expect.stringContaining('Bad role') })
  })

  it('aborts the upstream and writes one record, cancelled with unknown usage, when the client hangs up', async () => {
    const hangUp = new AbortController()
    const aborted = gate()
    const lab = await rig(() => (response) => {
      response.on('close', aborted.open)
      response.write(sseText(chunk({ content: 'So' })), () => mode.stream || hangUp.abort())
    })
    await failure(lab.ask(mode, { signal: hangUp.signal, onText: () => hangUp.abort() }))
    await aborted.opened
    expect(await lab.rows('latency')).toMatchObject([{ cancelled: true }])
    expect(await lab.rows('usage')).toMatchObject([{ quality: 'unknown' }])
    expect(await lab.rows('requests')).toMatchObject([{ kind: 'turn' }])
    expect(await lab.proxy.close()).toEqual({})
  })
})

describe.each(DIALECTS)('%s', (dialect) => {
  const body = JSON.stringify(hello(dialect, TEXT))
  const coded = (lab, coding, bytes) => lab.post(PATHS[dialect], bytes, { 'content-encoding': coding })

  it('decodes characters of a request that is split at every byte', async () => {
    const lab = await rig()
    const sending = request(lab.origin + PATHS[dialect], { method: 'POST', headers: { 'x-api-key': TOKEN } })
    for (const byte of everyByte(body)) await tick(sending.write(byte))
    await readAll((await once(sending.end(), 'response'))[0])
    expect(lab.sent().messages[0].content).toBe(TEXT)
  })

  const CODINGS = {
    gzip: zlib.gzipSync,
    deflate: zlib.deflateSync,
    br: zlib.brotliCompressSync,
    zstd: zlib.zstdCompressSync,
  }
  it.each(Object.keys(CODINGS).filter((coding) => CODINGS[coding]))('decodes a %s request', async (coding) => {
    const lab = await rig()
    await (await coded(lab, coding, CODINGS[coding](body))).text()
    expect(lab.sent().messages[0].content).toBe(TEXT)
  })

  it('answers 415 to an unknown coding, and 400 to a damaged one', async () => {
    const lab = await rig()
    expect((await coded(lab, 'lzma', body)).status).toBe(415)
    expect((await coded(lab, 'gzip', body)).status).toBe(400)
  })
})

it('does not time a comment as the first token', async () => {
  let silence = 0
  const source = pieceSource(async function* () {
    yield Buffer.from(': processing\n\n')
    const start = performance.now()
    await new Promise((resolve) => setTimeout(resolve, 50))
    silence = performance.now() - start
    yield Buffer.from(sseText(chunk({ content: 'So' }), STOP, DONE))
  })
  const lab = await rig(undefined, { source })
  await lab.ask(MODES[0])
  expect((await lab.rows('latency'))[0].ttfb_ms).toBeGreaterThanOrEqual(Math.floor(silence))
})

describe('Gemini framing', () => {
  it('has only whole `data:` events, and no [DONE]', async () => {
    const text = await (await (await rig()).post(PATHS.gemini, hello('gemini'))).text()
    expect(text).toMatch(/^(data: \{.*\}\n\n)+$/)
    expect(eventsOf(text).at(-1)).toMatchObject({ candidates: [{ finishReason: 'STOP' }], usageMetadata: {} })
  })

  it('is one JSON array without alt=sse', async () => {
    const response = await (await rig()).post('/v1beta/models/m:streamGenerateContent', hello('gemini'))
    expect(await response.json()).toMatchObject([
      { candidates: [{ content: { parts: [{ text: 'Hello!' }] } }] },
      { candidates: [{ finishReason: 'STOP' }] },
    ])
  })
})
