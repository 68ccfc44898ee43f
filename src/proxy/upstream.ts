import { pipeline, type Readable } from 'node:stream'
import { setTimeout as sleep } from 'node:timers/promises'
import type { Dispatcher } from 'undici'
import { codeOf, messageOf } from '../util/errors.ts'
import { decompressorFor } from './compression.ts'
import { HaltError } from './halt-error.ts'
import type { ModelReply, ModelSource } from './types.ts'

const CONNECT_MS = 10_000
/** Twice what `fetch` allows: a local model can read a long prompt for minutes before it sends anything. */
const SILENCE_MS = 600_000
const RECONNECT_DELAYS_MS = [100, 900]

let pool: Promise<Dispatcher> | undefined

/** One pool for the process, so that attempts share connections. */
function sharedPool(): Promise<Dispatcher> {
  pool ??= import('undici').then(
    ({ EnvHttpProxyAgent }) =>
      new EnvHttpProxyAgent({ connect: { timeout: CONNECT_MS }, headersTimeout: SILENCE_MS, bodyTimeout: SILENCE_MS }),
  )
  return pool
}

/** `/v1` is added unless the path has a version already, as `/v1beta/openai` and `/paas/v4` do. */
export function completionsUrl(base: string): URL {
  const url = new URL(base)
  const path = url.pathname.replace(/\/+$/, '')
  if (path.endsWith('/chat/completions')) url.pathname = path
  else url.pathname = `${path}${/\/v\d[^/]*(\/|$)/.test(path) ? '' : '/v1'}/chat/completions`
  return url
}

/** Any OpenAI-compatible endpoint. */
export function upstreamSource({ url, apiKey }: { url: string; apiKey?: string }): ModelSource {
  const target = completionsUrl(url)
  const headers = {
    'content-type': 'application/json',
    'accept-encoding': 'identity',
    'user-agent': 'vitest-agent-lab',
    ...(apiKey && { authorization: `Bearer ${apiKey}` }),
  }
  const options = { origin: target.origin, path: target.pathname + target.search, method: 'POST', headers }
  // Loading starts now so that it is not timed as the first call's latency, which is where a failure shows.
  sharedPool().catch(() => {})
  return {
    kind: 'upstream',
    async complete(request, { signal }) {
      const dispatcher = await sharedPool()
      const body = JSON.stringify(request)
      for (let tries = 0; ; tries++) {
        try {
          return replyOf(await dispatcher.request({ ...options, body, signal }))
        } catch (error) {
          signal.throwIfAborted()
          const delay = RECONNECT_DELAYS_MS[tries]
          if (delay === undefined || codeOf(error)?.endsWith('_TIMEOUT')) throw haltFor(error, target)
          await sleep(delay, undefined, { signal })
        }
      }
    },
  }
}

function replyOf(response: Dispatcher.ResponseData): ModelReply {
  const { 'content-encoding': coding, 'content-length': _, ...rest } = response.headers
  const headers = Object.fromEntries(Object.entries(rest).map(([name, value]) => [name, String(value)]))
  const decompressor = coding ? decompressorFor(String(coding)) : undefined
  // A failure reaches whoever reads the body, so the callback has nothing to do.
  const body: Readable = decompressor ? pipeline(response.body, decompressor, () => {}) : response.body
  return { status: response.statusCode, headers, body }
}

function haltFor(error: unknown, target: URL): HaltError {
  const where = `The upstream at ${target.origin}`
  if (codeOf(error) === 'UND_ERR_HEADERS_TIMEOUT') {
    return new HaltError(
      'upstream-error',
      `${where} sent nothing for ${SILENCE_MS / 1000} s. Check that it is healthy.`,
    )
  }
  return new HaltError(
    'unreachable',
    `${where} cannot be reached (${messageOf(error).trim() || codeOf(error)}). Check LAB_UPSTREAM, that the server is running, and HTTPS_PROXY and NO_PROXY if you set them.`,
  )
}
