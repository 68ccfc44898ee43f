import { describe, expect, it, vi } from 'vitest'
import { chunk, sse, startFakeUpstream } from '../testing/fake-upstream.ts'
import { HaltError } from './halt-error.ts'
import { MODES } from './testing/clients.ts'
import { failure, rig } from './testing/rig.ts'
import { upstreamSource } from './upstream.ts'

const [CHAT] = MODES
const STREAMS = MODES.filter(({ stream }) => stream)
const refusal = (status, error, headers = {}) => Response.json({ error }, { status, headers })
const PATIENT = { maxWaitMs: 60_000 }

describe('waiting', () => {
  it.each(STREAMS)('hides a 429 and a 503 from a $dialect client, and reports the wait apart', async (mode) => {
    const answers = [refusal(429, 'Slow', { 'retry-after': '0.2' }), refusal(503, 'Busy', { 'retry-after-ms': '100' })]
    const arrivals = []
    const answer = (_, index) => {
      arrivals.push(performance.now())
      return answers[index] ?? { text: 'So' }
    }
    const lab = await rig(answer, { ...PATIENT, limits: { maxTurns: 1 } })
    const start = performance.now()
    expect((await lab.ask(mode)).text).toBe('So')
    expect(arrivals[1] - arrivals[0]).toBeGreaterThan(190)
    expect(lab.proxy.waitedMs()).toBeGreaterThan(290)

    const [row] = await lab.rows('latency')
    expect(row).toMatchObject({ status: 200, retried: [429, 503] })
    expect(row.wait_ms).toBeGreaterThan(290)
    expect(row.wait_ms + row.total_ms).toBeLessThan(performance.now() - start)
    expect(await lab.rows('retries')).toMatchObject([
      { status: 429, response: '{"error":"Slow"}' },
      { status: 503, response: '{"error":"Busy"}' },
    ])
    expect(await lab.proxy.close()).toEqual({})
  })

  it.each([
    [429, 'rate-limit'],
    [500, 'upstream-error'],
  ])('gives up on a lasting %i at the bound', async (status, kind) => {
    const lab = await rig(() => refusal(status, 'No'), { maxWaitMs: 2000 })
    expect((await failure(lab.ask(CHAT))).status).toBe(status)
    expect(await lab.proxy.halted).toEqual({ kind, message: expect.stringContaining('LAB_MAX_WAIT') })
    expect(lab.upstream.requests.length).toBeGreaterThan(1)
  })

  it.each(['3600', new Date(Date.now() + 3_600_000).toUTCString()])(
    'starts no wait for a Retry-After past the bound: %s',
    async (after) => {
      const lab = await rig(() => refusal(429, 'No', { 'retry-after': after }), PATIENT)
      await failure(lab.ask(CHAT))
      expect(lab.upstream.requests).toHaveLength(1)
      expect((await lab.rows('latency'))[0].retry_after_s).toBeGreaterThan(3000)
    },
  )

  it('ends a wait when the proxy closes', async () => {
    const lab = await rig(() => refusal(429, 'No', { 'retry-after': '500' }), { maxWaitMs: 600_000 })
    const call = failure(lab.ask(CHAT))
    await vi.waitUntil(() => lab.proxy.waitedMs() > 0, 60_000)
    expect(await lab.rows('latency')).toMatchObject([{ status: 429, cancelled: true }])
    await call
  })
})

describe('halting', () => {
  it.each([
    [402, 'Payment required', 'quota', 'Add credit'],
    [429, { message: 'You exceeded your current quota', code: 'insufficient_quota' }, 'quota', 'Add credit'],
    [403, { message: 'Sorry', code: 30001 }, 'quota', 'Add credit'],
    [403, 'Sorry, your account balance is insufficient', 'quota', 'Add credit'],
    [401, 'Unauthorized', 'key-refused', 'LAB_API_KEY'],
    [403, 'Forbidden', 'key-refused', 'LAB_API_KEY'],
    [400, 'API key not valid. Please pass a valid API key.', 'key-refused', 'LAB_API_KEY'],
    [404, 'The model `lab-model` does not exist', 'request-rejected', 'LAB_MODEL'],
    [401, 'Model lab-model not supported', 'request-rejected', 'LAB_MODEL'],
    [404, 'Not found', 'request-rejected', 'LAB_UPSTREAM'],
    [308, 'Moved', 'request-rejected', 'LAB_UPSTREAM'],
    [400, 'Something that no list of wordings foresees', 'request-rejected', 'agent-lab doctor'],
    [418, '', 'request-rejected', 'agent-lab doctor'],
    [
      413,
      { message: 'Request too large on tokens per minute', code: 'rate_limit_exceeded' },
      'request-rejected',
      'tier',
    ],
    [403, 'Your input was flagged by moderation', 'filtered', 'filter'],
  ])('stops at once on %i %j', async (status, error, kind, fix) => {
    const lab = await rig(() => refusal(status, error), PATIENT)
    expect((await failure(lab.ask(CHAT))).message).toContain(fix)
    expect(await lab.proxy.halted).toEqual({ kind, message: expect.stringContaining(fix) })
    expect((await failure(lab.ask(CHAT))).message).toContain(fix)
    expect(lab.upstream.requests).toHaveLength(1)
    expect((await lab.rows('latency'))[0].quota_err).toBe(kind === 'quota' || undefined)
  })

  it('takes a web page for a wrong LAB_UPSTREAM', async () => {
    const lab = await rig(() => new Response('<html>', { headers: { 'content-type': 'text/html' } }))
    expect(await failure(lab.ask(CHAT))).toMatchObject({
      status: 502,
      message: expect.stringContaining('LAB_UPSTREAM'),
    })
  })

  it('names an upstream that is down', async () => {
    const gone = await startFakeUpstream()
    await gone.close()
    const lab = await rig(undefined, { ...PATIENT, source: upstreamSource(gone) })
    expect((await failure(lab.ask(CHAT))).status).toBe(502)
    expect(await lab.proxy.halted).toEqual({ kind: 'unreachable', message: expect.stringContaining('ECONNREFUSED') })
  })

  it("keeps the kind of a source's own halt", async () => {
    const complete = () => Promise.reject(new HaltError('diverged', 'Not recorded.'))
    const lab = await rig(undefined, { source: { kind: 'recorded', complete } })
    await failure(lab.ask(CHAT))
    expect(await lab.proxy.halted).toEqual({ kind: 'diverged', message: 'Not recorded.' })
  })

  it('only reports a fault, and serves on, when it outlives its agents', async () => {
    const onFault = vi.fn()
    const lab = await rig((_, index) => (index ? { text: 'So' } : refusal(401, 'No')), { onFault })
    await failure(lab.ask(CHAT))
    expect((await lab.ask(CHAT)).text).toBe('So')
    expect(onFault.mock.calls).toMatchObject([[{ kind: 'key-refused' }]])
  })

  it.each(STREAMS)('quotes a refusal to a $dialect client, and halts', async (mode) => {
    const lab = await rig(() => refusal(400, 'Invalid schema for function f: seed has no type'))
    expect(await failure(lab.ask(mode))).toMatchObject({ status: 400, message: expect.stringContaining('no type') })
    expect((await lab.proxy.close()).halt).toEqual({
      kind: 'request-rejected',
      message: expect.stringContaining('no type'),
    })
  })
})

describe('a broken stream', () => {
  const usage = { prompt_tokens: 10, completion_tokens: 5, cost: 0.25 }
  const broken = () => sse({ ...chunk({ content: 'So' }), usage })

  it('uses no turn, but its spend is recorded and drawn from the budget', async () => {
    const budget = { limitUsd: 10, spentUsd: 0 }
    const lab = await rig((_, index) => (index ? { text: 'So' } : broken()), { limits: { maxTurns: 1 }, budget })
    await failure(lab.ask(CHAT))
    expect((await lab.ask(CHAT)).text).toBe('So')
    expect((await lab.rows('usage'))[0]).toMatchObject({ total_tokens: 15, cost_usd: 0.25 })
    expect(budget.spentUsd).toBe(0.25)
  })

  it('ends the attempt the fifth time in a row', async () => {
    const lab = await rig(broken)
    for (let call = 0; call < 6; call++) await failure(lab.ask(CHAT))
    expect((await lab.proxy.halted).kind).toBe('upstream-error')
    expect(lab.upstream.requests).toHaveLength(5)
  })
})

it.each([
  [
    "Unsupported parameter: 'max_tokens' is not supported with this model. Use 'max_completion_tokens' instead.",
    'max_tokens',
  ],
  ['Invalid max_tokens value, the valid range of max_tokens is [1, 8192]', 'max_tokens'],
  ['Unrecognized request argument supplied: store', 'store'],
  ['Unrecognized request argument supplied: max_completion_tokens', 'max_completion_tokens'],
])('adapts once to an upstream that says %j', async (message, field) => {
  const lab = await rig(({ body }) => (field in body ? refusal(400, { message }) : { text: 'So' }))
  const extra = { store: false, ...(field === 'max_completion_tokens' && { [field]: 64_000 }) }
  for (const _ of [1, 2]) expect((await lab.ask(CHAT, { maxTokens: 64_000, extra })).text).toBe('So')
  expect(lab.upstream.requests).toHaveLength(3)
  expect((await lab.rows('requests'))[1].unadapted).toHaveProperty(field)
})
