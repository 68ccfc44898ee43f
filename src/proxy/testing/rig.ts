import { mkdtempSync, readdirSync, readFileSync, rmSync } from 'node:fs'
import { tmpdir } from 'node:os'
import { join } from 'node:path'
import { onTestFinished } from 'vitest'
import { startFakeUpstream } from '../../testing/fake-upstream.ts'
import type { DialectName } from '../../wire/chat.ts'
import { startProxy } from '../proxy.ts'
import type { ModelSource, ProxyOptions } from '../types.ts'
import { upstreamSource } from '../upstream.ts'
import { type Ask, askThrough, sdks, TOKEN } from './clients.ts'

export const KEY = 'sk-real/key+0123456789'

export const PATHS: Record<DialectName, string> = {
  chat: '/v1/chat/completions',
  responses: '/v1/responses',
  messages: '/v1/messages',
  gemini: '/v1beta/models/m:streamGenerateContent?alt=sse',
}

/** The smallest streaming request of each dialect. */
export function hello(dialect: DialectName, text = 'Hi!') {
  if (dialect === 'gemini') return { contents: [{ role: 'user', parts: [{ text }] }] }
  if (dialect === 'responses') return { model: 'm', input: text, stream: true }
  return { model: 'm', messages: [{ role: 'user', content: text }], stream: true }
}

/** A proxy in front of a fake upstream, with the official SDKs pointed at it. It closes with the test. */
export async function rig(answer?: Parameters<typeof startFakeUpstream>[0], options: Partial<ProxyOptions> = {}) {
  const dir = mkdtempSync(join(tmpdir(), 'lab-proxy-'))
  const upstream = await startFakeUpstream(answer)
  const proxy = await startProxy({
    source: upstreamSource({ url: upstream.url, apiKey: KEY }),
    model: 'lab-model',
    sampling: 'greedy',
    traceDir: dir,
    token: TOKEN,
    secrets: [KEY],
    limits: {},
    maxWaitMs: 0,
    ...options,
  })
  onTestFinished(async () => {
    await proxy.close()
    await upstream.close()
    rmSync(dir, { recursive: true })
  })
  const origin = await proxy.listen(0)
  const clients = sdks(origin)
  const file = (name: string) => readFileSync(join(dir, name), 'utf8')
  const rowsNow = (table: string) =>
    file(`${table}.jsonl`)
      .split('\n')
      .filter(Boolean)
      .map((line) => JSON.parse(line))
  return {
    ...clients,
    dir,
    origin,
    proxy,
    upstream,
    file,
    rowsNow,
    ask: (mode: { dialect: DialectName; stream: boolean }, ask?: Ask) => askThrough(clients, mode, ask),
    /** The latest request that the upstream got. */
    sent: () => upstream.requests.at(-1).body,
    post: (path: string, body: unknown, headers: Record<string, string> = {}) =>
      fetch(origin + path, {
        method: 'POST',
        headers: { authorization: `Bearer ${TOKEN}`, ...headers },
        body: typeof body === 'string' || body instanceof Uint8Array ? body : JSON.stringify(body),
      }),
    /** Closes the proxy first. */
    rows: async (table: string) => {
      await proxy.close()
      return rowsNow(table)
    },
    everythingWritten: () => readdirSync(dir).map(file).join('\n'),
  }
}

/** A source whose bytes arrive in exactly the pieces given, which a socket would not promise. */
export function pieceSource(pieces: () => Iterable<Uint8Array> | AsyncIterable<Uint8Array>, headers = {}): ModelSource {
  async function* body() {
    yield* pieces()
  }
  return { kind: 'upstream', complete: async () => ({ status: 200, headers, body: body() }) }
}

export function everyByte(text: string): Uint8Array[] {
  return [...Buffer.from(text)].map((byte) => Uint8Array.of(byte))
}

/** The JSON of each `data:` line. */
export function eventsOf(text: string) {
  return [...text.matchAll(/^data: (\{.*)$/gm)].map(([, data]) => JSON.parse(data))
}

export function gate() {
  let open = () => {}
  const opened = new Promise<void>((resolve) => {
    open = resolve
  })
  return { open, opened }
}

/** The error that a call is expected to end in. */
export function failure(call: Promise<unknown>) {
  return call.then(
    (reply) => Promise.reject(new Error(`Expected a failure, got ${JSON.stringify(reply)}`)),
    (error) => error,
  )
}
