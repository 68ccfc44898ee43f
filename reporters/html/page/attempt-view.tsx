import type { ComponentChildren, VNode } from 'preact'
import { useErrorBoundary, useLayoutEffect, useRef } from 'preact/hooks'
import { plainLine } from '../../../src/util/plain-text.ts'
import { AttemptSummary } from './attempt-summary.tsx'
import { ComparePicker } from './compare-picker.tsx'
import { ContextPanel } from './context-panel.tsx'
import { DiffPanel } from './diff-panel.tsx'
import { OutputPanel } from './output-panel.tsx'
import { Empty } from './parts.tsx'
import { findPick, type Shown, whichTry } from './picks.ts'
import { RequestsPanel } from './requests-panel.tsx'
import { href, type Route } from './route.ts'
import { type PanelProps, useDetail } from './side.ts'
import { TimelinePanel } from './timeline-panel.tsx'
import { TranscriptPanel } from './transcript-panel.tsx'

const PANELS = new Map<string, (props: PanelProps) => VNode>([
  ['Transcript', TranscriptPanel],
  ['Diff', DiffPanel],
  ['Context', ContextPanel],
  ['Timeline', TimelinePanel],
  ['Requests', RequestsPanel],
  ['Output', OutputPanel],
])

/** One attempt, or two side by side. */
export function AttemptView({ pick, picks, route }: { pick: Shown; picks: Shown[]; route: Route }): VNode {
  const other = findPick(picks, route.b)
  const [detail, otherDetail] = [useDetail(pick.attempt), useDetail(other?.attempt)]
  const sides = [
    { side: 'a' as const, pick, detail },
    ...(other ? [{ side: 'b' as const, pick: other, detail: otherDetail }] : []),
  ]
  const details = sides.flatMap((each) => (typeof each.detail === 'object' ? each.detail : []))
  const Panel = PANELS.get(route.tab ?? '') ?? TranscriptPanel
  const tabs = useRef<HTMLElement>(null)
  // A link far down one panel opens the next at its top.
  useLayoutEffect(() => tabs.current?.scrollIntoView({ block: 'nearest' }), [Panel])
  return (
    <>
      <div class="title">
        <h1 tabIndex={-1}>
          {plainLine(other && other.run.scenario !== pick.run.scenario ? 'Two scenarios' : pick.run.scenario)}
        </h1>
        <ComparePicker pick={pick} other={other} picks={picks} route={route} />
      </div>
      {other && other.board !== pick.board && (
        <p class="callout">These attempts ran under different conditions, so their figures are not comparable.</p>
      )}
      <div class="sides">
        {sides.map((each) => (
          <AttemptSummary key={each.side} pick={each.pick} side={each.side} route={route} />
        ))}
      </div>
      <nav ref={tabs} class="tabs" aria-label="Views of the attempt">
        {[...PANELS].map(([tab, panel]) => (
          <a key={tab} href={href({ ...route, tab })} aria-current={panel === Panel}>
            {tab}
          </a>
        ))}
      </nav>
      <div class="sides panels">
        {sides.map(({ side, pick: { id, entrant, run, attempt }, detail }) => (
          <section key={side + id} class="card panel" aria-busy={detail === undefined}>
            {other && <h2>{plainLine([entrant.tool, ...whichTry(run, attempt)].join(', '))}</h2>}
            {typeof detail === 'string' && <Empty>{plainLine(detail)}</Empty>}
            {typeof detail === 'object' && (
              <Guard key={Panel}>
                <Panel detail={detail} details={details} route={route} side={side} />
              </Guard>
            )}
          </section>
        ))}
      </div>
    </>
  )
}

/** A trace holds whatever an agent sent, and an odd shape must not take the rest of the page with it. */
function Guard({ children }: { children: ComponentChildren }): ComponentChildren {
  const [error] = useErrorBoundary()
  return error ? (
    <Empty>This part of the trace could not be shown ({String(error)}). Try the Requests tab.</Empty>
  ) : (
    children
  )
}
