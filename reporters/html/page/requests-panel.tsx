import type { VNode } from 'preact'
import { plainJson, plainLine, plainText } from '../../../src/util/plain-text.ts'
import type { Call, SplitBody } from '../model.ts'
import { Cut, Empty } from './parts.tsx'
import { href } from './route.ts'
import { ShareBar, ShareLegend } from './share-bar.tsx'
import { CALL_OF, type PanelProps, requestHref } from './side.ts'

const VIEWS = new Map([
  ['sent', 'Sent to the model'],
  ['agent', 'As the agent sent it'],
  ['reply', 'Reply'],
  ['record', 'Record'],
])

export function RequestsPanel(props: PanelProps): VNode {
  const { detail, route, side } = props
  const { calls, pieces } = detail
  const call =
    calls.find(({ request }) => String(request.seq) === route[CALL_OF[side]]) ??
    calls.find(({ request }) => request.kind === 'turn') ??
    calls[0]
  if (!call) return <Empty>The agent sent no request.</Empty>
  const { seq, method, path, kind, dropped = [] } = call.request
  const view = route.raw && VIEWS.has(route.raw) ? route.raw : 'sent'
  const text = textOf(call, view, pieces)
  const file = view === 'reply' ? `resp-${seq}.txt` : `${view}-${seq}.json`
  return (
    <>
      <nav class="switch" aria-label="Requests">
        {calls.map((each) => (
          <a key={each.request.seq} href={requestHref(props, each.request.seq)} aria-current={each === call}>
            {each.request.seq}
            {each.request.kind !== 'turn' && ` ${each.request.kind}`}
          </a>
        ))}
      </nav>
      <p>
        <code>{plainLine(`${method} ${path}`)}</code>{' '}
        <span class="quiet">{[kind, call.latency?.status].filter(Boolean).join(' · ')}</span>
      </p>
      {call.shares && (
        <div>
          <ShareBar shares={call.shares} />
          <ShareLegend shares={call.shares} figures />
        </div>
      )}
      {dropped.length > 0 && <p class="hint">Left out or rewritten in translation: {plainLine(dropped.join(', '))}</p>}
      <div class="toolbar">
        <nav class="switch" aria-label="Part of the exchange">
          {[...VIEWS].map(([raw, name]) => (
            <a key={raw} href={href({ ...route, raw })} aria-current={raw === view}>
              {name}
            </a>
          ))}
        </nav>
        {text && (
          <button type="button" class="more" onClick={() => save(file, text)}>
            Save
          </button>
        )}
      </div>
      {text === undefined ? (
        <Empty>{whyAbsent(call, view)}</Empty>
      ) : (
        <pre key={file} class="raw">
          {plainText(text)}
        </pre>
      )}
      {view === 'reply' && <Cut bytes={call.reply?.cutBytes ?? 0} file={file} kept="start" />}
    </>
  )
}

function textOf(
  { body, agentBody, reply, request, usage, latency }: Call,
  view: string,
  pieces: unknown[],
): string | undefined {
  if (view === 'reply') return reply?.text
  if (view === 'record') return plainJson({ request, usage, latency })
  const split = view === 'agent' ? agentBody : body
  return split && plainJson(join(split, pieces))
}

function join(body: SplitBody, pieces: unknown[]): object {
  return Object.fromEntries(
    body.map(([field, at]) => [field, Array.isArray(at) ? at.map((index) => pieces[index]) : pieces[at]]),
  )
}

function whyAbsent({ request }: Call, view: string): string {
  if (view === 'agent')
    return `Not in this report, as it is not a JSON object of up to 8 MB. See trace/agent-req-${request.seq}.txt.`
  return view === 'reply' ? 'No reply from the model was recorded.' : 'This request never reached the model.'
}

function save(name: string, text: string): void {
  const url = URL.createObjectURL(new Blob([text]))
  Object.assign(document.createElement('a'), { href: url, download: name }).click()
  URL.revokeObjectURL(url)
}
