import fc from 'fast-check'
import { describe, expect, it } from 'vitest'
import { chunk, DONE, FAKE_USAGE, sseText } from '../testing/fake-upstream.ts'
import { routeOf } from '../wire/route.ts'
import { RequestError } from '../wire/shared/request-error.ts'
import { HISTORY_ADAPTATIONS } from './adaptations/history.ts'
import { SETTING_ADAPTATIONS } from './adaptations/settings.ts'
import { buildOutgoing } from './outgoing.ts'
import { prepare } from './prepare.ts'
import { roughUsage } from './rough-usage.ts'
import { ProxyState } from './state.ts'
import { cuts, cutUp, mutationsOf } from './testing/arbitraries.ts'
import { DIALECTS, MODES } from './testing/clients.ts'
import { PATHS, pieceSource, rig } from './testing/rig.ts'
import { FULL_REPLY, FULL_REQUESTS } from './testing/samples.ts'

const runs = (count) => ({ seed: 7, numRuns: count })

/** A proxy whose upstream sends whatever `play` was last given. */
async function player() {
  let pieces = []
  const lab = await rig(undefined, { source: pieceSource(() => pieces), onFault: () => {} })
  const play = (mode, text, sizes) => {
    pieces = cutUp(text, sizes)
    return lab.ask(mode)
  }
  return { lab, play }
}

describe.each(MODES)('$dialect, stream: $stream', (mode) => {
  const word = fc.string({
    unit: fc.oneof(fc.constantFrom('\n', '\r', 'data: ', 'sk-real', '"'), fc.string({ unit: 'binary', maxLength: 2 })),
  })
  const reply = fc.record({
    thoughts: fc.array(word, { maxLength: 3 }),
    texts: fc.array(word, { maxLength: 4 }),
    paths: fc.array(word, { maxLength: 2 }),
    lineEnd: fc.constantFrom('\n', '\r\n', '\r'),
  })

  it("gives the same reply however the upstream's bytes are split", async () => {
    const { play } = await player()
    const same = fc.asyncProperty(reply, cuts, async ({ thoughts, texts, paths, lineEnd }, sizes) => {
      const fragments = paths.flatMap((path, index) => {
        const args = JSON.stringify({ path })
        const halves = [{ name: 'read', arguments: args.slice(0, 10) }, { arguments: args.slice(10) }]
        return halves.map((half) => chunk({ tool_calls: [{ index, function: half }] }))
      })
      const body = sseText(
        ...thoughts.map((text) => chunk({ reasoning_content: text })),
        ': comment\n\n',
        ...texts.map((content) => chunk({ content })),
        ...fragments,
        { ...chunk({}, 'stop'), usage: FAKE_USAGE },
        DONE,
      ).replaceAll('\n', lineEnd)
      const [whole, split] = [await play(mode, body, [Number.POSITIVE_INFINITY]), await play(mode, body, sizes)]
      for (const { reasoning, text, calls } of [whole, split]) {
        expect([reasoning, text, calls.map(({ args }) => args.path)]).toEqual([
          thoughts.join(''),
          texts.join(''),
          paths,
        ])
      }
      expect([split.finish, split.usage]).toEqual([whole.finish, whole.usage])
    })
    await fc.assert(same, runs(25))
  })

  it('turns damaged chunks into a reply that the SDK takes or into a fault of the upstream', async () => {
    const { lab, play } = await player()
    const asEvents = (json) =>
      sseText(...[JSON.parse(json || '0')].flat().map((data) => `data: ${JSON.stringify(data)}\n\n`), DONE)
    const sound = sseText(...FULL_REPLY, DONE)
    const spliced = fc
      .tuple(fc.nat(sound.length), fc.nat(200), fc.string({ unit: 'binary' }))
      .map(([at, lost, noise]) => sound.slice(0, at) + noise + sound.slice(at + lost))
    const failed = []
    const handled = fc.asyncProperty(
      fc.oneof(mutationsOf(FULL_REPLY).map(asEvents), spliced),
      cuts,
      async (body, sizes) => {
        failed.push(
          await play(mode, body, sizes).then(
            () => false,
            () => true,
          ),
        )
      },
    )
    await fc.assert(handled, runs(60))
    expect((await lab.rows('latency')).map((row) => Boolean(row.stream_err ?? row.rejected))).toEqual(failed)
    expect(new Set(failed).size).toBe(2)
  })
})

const PAIRS = DIALECTS.flatMap((name) => DIALECTS.map((protocol) => [name, protocol]))

it.each(PAIRS)('turns a damaged %s request into a well-formed %s one or into a 400', async (name, protocol) => {
  const { dir } = await rig()
  const source = { kind: 'upstream', protocol }
  const options = {
    source,
    traceDir: dir,
    model: 'claude',
    sampling: 'greedy',
    reasoning: 'high',
    secrets: [],
    limits: {},
  }
  const state = new ProxyState(options)
  const adaptations = [...HISTORY_ADAPTATIONS, ...SETTING_ADAPTATIONS].filter(
    ({ only = protocol }) => only === protocol,
  )
  const url = new URL(PATHS[name], 'http://proxy')
  const outcomes = new Set()
  const handled = fc.property(mutationsOf(FULL_REQUESTS[name]), (body) => {
    try {
      const exchange = { body, url, request: { headers: {} } }
      const prepared = prepare(state, exchange, routeOf('POST', url.pathname).dialect, true)
      const { request } = prepared
      buildOutgoing(prepared, options, adaptations)
      expect(roughUsage(request, 0).prompt).toBeGreaterThan(0)
      expect(request.messages.length).toBeGreaterThan(0)
      for (const tool of request.tools ?? []) expect(tool.function.name).toMatch(/^[\w-]{1,64}$/)
      outcomes.add('translated')
    } catch (error) {
      if (!(error instanceof RequestError)) throw error
      outcomes.add(error.status)
    }
  })
  fc.assert(handled, runs(400))
  state.recorder.close()
  expect(outcomes).toEqual(new Set(['translated', 400]))
})
