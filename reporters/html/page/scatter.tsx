import { scaleLinear, scaleLog } from 'd3-scale'
import type { RefObject, VNode } from 'preact'
import { useLayoutEffect, useRef, useState } from 'preact/hooks'
import { plainLine } from '../../../src/util/plain-text.ts'
import { formatCost, formatPercent, formatTokens } from '../../format.ts'
import type { Entrant } from '../model.ts'
import type { BoardProps } from './leaderboard.tsx'
import { Card, Empty } from './parts.tsx'
import { LABEL_HEIGHT, placeLabels } from './place-labels.ts'
import { href } from './route.ts'

const HEIGHT = 250
const MARGIN = { left: 44, right: 20, top: 42, bottom: 24 }
const CHARACTER = 7
const compact = new Intl.NumberFormat('en', { notation: 'compact', maximumSignificantDigits: 3 })

export function Scatter({ board, boardIndex }: BoardProps): VNode {
  const [frame, width] = useWidth()
  const agents = board.entrants.filter(({ labels }) => !labels.includes('control'))
  const entrants = agents.filter(({ out_of, tokens }) => out_of > 0 && tokens)
  const priced = board.source === 'upstream' && entrants.length > 0 && entrants.every(({ cost }) => cost.usd)
  const spent = ({ cost, tokens }: Entrant): number => (priced ? cost.usd : tokens) ?? 0

  const [least, most] = [Math.min(...entrants.map(spent)), Math.max(...entrants.map(spent))]
  const wide = most > 10 * least
  const across = [MARGIN.left, width - MARGIN.right]
  const x = wide ? scaleLog([least / 1.5, most * 1.5], across) : scaleLinear([0, most * 1.08], across)
  const y = scaleLinear([0, 1], [HEIGHT - MARGIN.bottom, MARGIN.top])
  const ticks = x.ticks(Math.max(2, width / 110)).filter((tick) => !wide || /^[13]e/.test(tick.toExponential(0)))
  const name = ({ label }: Entrant): string => plainLine(label, 28)
  const points = entrants.map((each) => ({
    x: x(spent(each)),
    y: y(each.counts.passed / each.out_of),
    width: name(each).length * CHARACTER + 4,
  }))
  const labels = placeLabels(points, { width, height: HEIGHT - MARGIN.bottom })
  const omitted = agents.filter((agent) => !entrants.includes(agent)).map(name)
  const hint =
    board.source === 'upstream'
      ? `Up and to the left is better.${priced ? '' : ' Tokens, as some cost is unknown or zero.'}`
      : 'No model was used, so a pass says nothing of skill.'

  return (
    <Card title={`Pass rate against ${priced ? 'cost' : 'tokens'}`} hint={wide ? `${hint} Log scale.` : hint}>
      <figure ref={frame} class="scatter">
        {entrants.length === 0 && <Empty>No agent has both a pass rate and tokens.</Empty>}
        {entrants.length > 0 && width > 0 && (
          <svg width={width} height={HEIGHT} aria-label="Each tool's pass rate and what it spent">
            {y.ticks(2).map((tick) => (
              <g key={tick} class="axis">
                <line x1={MARGIN.left} x2={width - MARGIN.right} y1={y(tick)} y2={y(tick)} />
                <text x={MARGIN.left - 8} y={y(tick) + 4} text-anchor="end">
                  {formatPercent(tick)}
                </text>
              </g>
            ))}
            {ticks.map((tick) => (
              <g key={tick} class="axis">
                <line x1={x(tick)} x2={x(tick)} y1={y(0)} y2={y(1)} />
                <text
                  x={x(tick)}
                  y={HEIGHT - 6}
                  text-anchor="middle"
                >{`${priced ? '$' : ''}${compact.format(tick)}`}</text>
              </g>
            ))}
            {entrants.map((each, index) => {
              const { tool, counts, out_of, first_try, interval, tokens, tokens_quality, cost } = each
              const { x: cx = 0, y: cy = 0 } = points[index] ?? {}
              const { x: lx = 0, y: ly = 0 } = labels[index] ?? {}
              const figure = priced
                ? formatCost(cost, tokens_quality)
                : `${formatTokens(tokens, tokens_quality)} tokens`
              return (
                <a key={tool} href={href({ board: boardIndex, tool })}>
                  <title>{`${name(each)}: ${counts.passed}/${out_of} passed, ${first_try} on the first try, ${figure}`}</title>
                  {interval && <line class="interval" x1={cx} x2={cx} y1={y(interval[0])} y2={y(interval[1])} />}
                  {Math.abs(ly - cy) > LABEL_HEIGHT + 1 && (
                    <line class="leader" x1={cx} x2={cx} y1={cy} y2={ly - Math.sign(ly - cy) * 7} />
                  )}
                  {first_try < counts.passed && <circle class="first" cx={cx} cy={y(first_try / out_of)} r={4} />}
                  <circle cx={cx} cy={cy} r={6} />
                  <text x={lx} y={ly + 4} text-anchor="middle">
                    {name(each)}
                  </text>
                </a>
              )
            })}
          </svg>
        )}
      </figure>
      <ul class="legend">
        {entrants.length > 0 && (
          <li>
            <span class="key" />
            Passed
          </li>
        )}
        {entrants.some((each) => each.first_try < each.counts.passed) && (
          <li>
            <span class="key first" />
            First try
          </li>
        )}
        {entrants.some(({ interval }) => interval) && (
          <li>
            <span class="key interval" />
            95% interval of first tries
          </li>
        )}
        {omitted.length > 0 && <li>No pass rate or no tokens: {omitted.join(', ')}</li>}
      </ul>
    </Card>
  )
}

/** The chart is drawn at the size at which it is shown, so that its text keeps its size on a narrow screen. */
function useWidth(): [RefObject<HTMLElement>, number] {
  const frame = useRef<HTMLElement>(null)
  const [width, setWidth] = useState(0)
  useLayoutEffect(() => {
    const observer = new ResizeObserver(([entry]) => setWidth(entry?.contentRect.width ?? 0))
    if (frame.current) observer.observe(frame.current)
    return () => observer.disconnect()
  }, [])
  return [frame, width]
}
