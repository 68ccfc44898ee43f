import { scaleLinear } from 'd3-scale'
import type { VNode } from 'preact'
import { formatCount, formatDuration } from '../../format.ts'
import type { Call, Detail } from '../model.ts'
import { addShares, totalOf } from '../shares.ts'
import { Empty, Head, percent } from './parts.tsx'
import { ShareBar, ShareLegend } from './share-bar.tsx'
import { type PanelProps, requestHref } from './side.ts'
import { callTokens } from './usage.ts'

const modelCalls = ({ calls }: Detail): Call[] => calls.filter(({ request }) => ['turn', 'side'].includes(request.kind))

export function ContextPanel(props: PanelProps): VNode {
  const calls = modelCalls(props.detail)
  if (calls.length === 0) return <Empty>No model was called.</Empty>
  const sizes = props.details.flatMap(modelCalls).map(({ shares }) => (shares ? totalOf(shares) : 0))
  const scale = scaleLinear([0, Math.max(4, ...sizes)], [0, 1]).nice(4)
  const top = scale.invert(1)
  return (
    <>
      <p class="hint">The tokens of each model call. Open a call for its raw request.</p>
      <figure class="columns">
        {scale.ticks(4).map((tick) => (
          <span key={tick} class="tick" style={{ bottom: percent(tick, top) }}>
            {formatCount(tick)}
          </span>
        ))}
        <div>
          {calls.map(({ request: { seq, kind }, shares }, index) => (
            <a key={seq} href={requestHref(props, seq)} class={kind} tabIndex={-1}>
              {shares && <ShareBar shares={shares} whole={top} upright />}
              {index % Math.ceil(calls.length / 16) === 0 && <small>{seq}</small>}
            </a>
          ))}
        </div>
      </figure>
      <ShareLegend shares={addShares(calls.flatMap(({ shares }) => shares ?? []))} />
      <div class="scroll">
        <table>
          <Head names={['call', 'prompt', 'growth', 'cached', 'completion', 'ttfb', 'time']} />
          <tbody>
            {calls.map(({ request: { seq, kind }, usage, latency }) => (
              <tr key={seq}>
                <th scope="row">
                  <a href={requestHref(props, seq)}>Call {seq}</a> {kind === 'side' && <span class="quiet">side</span>}
                </th>
                <td class="number">
                  <a href={requestHref(props, seq)}>{callTokens(usage, usage?.prompt_tokens)}</a>
                </td>
                <td class="number">{growth(calls, seq)}</td>
                <td class="number">
                  {usage?.quality !== 'reported' || usage.cached_tokens === undefined
                    ? '-'
                    : formatCount(usage.cached_tokens)}
                </td>
                <td class="number">{callTokens(usage, usage?.completion_tokens)}</td>
                <td class="number">{formatDuration(latency?.ttfb_ms ?? null)}</td>
                <td class="number">{formatDuration(latency?.total_ms ?? null)}</td>
              </tr>
            ))}
          </tbody>
        </table>
      </div>
    </>
  )
}

/** From the turn before. A side call has a context of its own. */
function growth(calls: readonly Call[], seq: number): string {
  const turns = calls.filter(({ request }) => request.kind === 'turn')
  const at = turns.findIndex(({ request }) => request.seq === seq)
  const [before, now] = [turns[at - 1]?.usage?.prompt_tokens, turns[at]?.usage?.prompt_tokens]
  if (before === undefined || now === undefined) return '-'
  return `${now < before ? '−' : '+'}${formatCount(Math.abs(now - before))}`
}
