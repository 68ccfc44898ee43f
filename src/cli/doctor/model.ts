import { text as readAll } from 'node:stream/consumers'
import { failureOf, judge } from '../../proxy/rejection.ts'
import { scrubText } from '../../proxy/scrub.ts'
import { upstreamSource } from '../../proxy/upstream.ts'
import type { ModelSetting, Settings } from '../../settings/settings.ts'
import { messageOf } from '../../util/errors.ts'
import { fieldsOf } from '../../wire/json.ts'
import type { Finding } from './finding.ts'

const SECONDS = 60

type Outcome = Omit<Finding, 'check'> & { refusedKey?: boolean }

export async function checkModel(settings: Settings): Promise<Finding[]> {
  const { source, secrets } = settings
  if (source.kind === 'recorded') {
    return [{ check: 'upstream', status: 'ok', detail: `None is needed: replies come from ${source.dir}.` }]
  }
  if (source.kind === 'scripted') {
    const detail = 'None is set, so the scripted model plays each solution. That measures overhead, not skill.'
    const fix = 'For a real model, set LAB_UPSTREAM, LAB_MODEL and LAB_API_KEY, or OPENCODE_API_KEY alone.'
    return [
      { check: 'key', status: 'ok', detail: 'None is set, and the scripted model needs none.' },
      { check: 'upstream', status: 'warn', detail, fix },
    ]
  }
  const { refusedKey, ...outcome } = await call(source, settings)
  const found = { ...outcome, detail: scrubText(outcome.detail, secrets) }
  if (refusedKey) {
    const missing = { detail: 'None is set, and the upstream wants one.', fix: 'Set LAB_API_KEY, or put it in .env.' }
    return [
      { check: 'key', ...found, ...(!source.apiKey && missing) },
      { check: 'upstream', status: 'ok', detail: `${new URL(source.url).origin} answers.` },
    ]
  }
  const proven = source.apiKey ? 'The upstream accepts it.' : 'None is set, and the upstream needs none.'
  const unproven = `${source.apiKey ? 'One' : 'None'} is set. Whether that will do is unknown until the upstream answers.`
  return [
    {
      check: 'key',
      ...(found.status === 'ok' ? { status: 'ok', detail: proven } : { status: 'warn', detail: unproven }),
    },
    { check: 'upstream', ...found },
  ]
}

/** A list of models is often open to anyone, so only a completion shows that the key and the model work. */
async function call(source: ModelSetting & { kind: 'upstream' }, { model, sampling }: Settings): Promise<Outcome> {
  const { origin } = new URL(source.url)
  const signal = AbortSignal.timeout(SECONDS * 1000)
  const request = { model, messages: [{ role: 'user' as const, content: 'Say OK.' }], max_tokens: 16 }
  try {
    const { status, headers, body } = await upstreamSource(source).complete(request, { kind: 'side', signal })
    const reply = parsed(await readAll(body))
    if (status < 300 && Array.isArray(fieldsOf(reply).choices))
      return { status: 'ok', detail: `${origin} serves ${model}.` }
    const failure = failureOf(status, reply, headers)
    const verdict = judge(failure, { model, sampling })
    if (verdict.action === 'pass') {
      const detail = `${origin} answers, but turned a short test call down (HTTP ${status}: ${failure.message.slice(0, 300)}).`
      return { status: 'warn', detail, fix: 'Try a real case: agent-lab run TOOL 00-hello' }
    }
    const { kind, message } = verdict.halt
    return { status: kind === 'rate-limit' ? 'warn' : 'fail', detail: message, refusedKey: kind === 'key-refused' }
  } catch (error) {
    if (!signal.aborted) return { status: 'fail', detail: messageOf(error) }
    return {
      status: 'fail',
      detail: `${origin} did not answer in ${SECONDS} s.`,
      fix: 'Check that the server is healthy.',
    }
  }
}

function parsed(text: string): unknown {
  try {
    return JSON.parse(text)
  } catch {
    return text
  }
}
