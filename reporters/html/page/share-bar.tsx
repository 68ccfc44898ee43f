import type { VNode } from 'preact'
import { formatCount, formatPercent } from '../../format.ts'
import { PART_NAMES, PARTS, type Part, type Shares, totalOf } from '../shares.ts'
import { percent } from './parts.tsx'

const describe = (shares: Shares, part: Part): string =>
  `${PARTS[part]}: ${formatCount(shares[part])} (${formatPercent(shares[part] / totalOf(shares))})`

/** A stacked bar, which is full at `whole` tokens. */
export function ShareBar(props: { shares: Shares; whole?: number; upright?: boolean }): VNode {
  const { shares, whole = totalOf(shares), upright } = props
  const parts = PART_NAMES.filter((part) => shares[part] > 0)
  return (
    <span
      class={upright ? 'stack upright' : 'stack'}
      role="img"
      aria-label={parts.map((part) => describe(shares, part)).join(', ') || 'No tokens'}
      style={{ [upright ? 'height' : 'width']: percent(totalOf(shares), whole) }}
    >
      {parts.map((part) => (
        <span key={part} class={`fill ${part}`} style={{ flexGrow: shares[part] }} title={describe(shares, part)} />
      ))}
    </span>
  )
}

/** Names the parts that `shares` has, with the figures if asked. */
export function ShareLegend({ shares, figures }: { shares: Shares; figures?: boolean }): VNode {
  return (
    <ul class="legend">
      {PART_NAMES.filter((part) => shares[part] > 0).map((part) => (
        <li key={part}>
          <span class={`fill ${part}`} />
          {figures ? describe(shares, part) : PARTS[part]}
          {part === 'untraced' && ', as no trace that was read has these calls'}
        </li>
      ))}
    </ul>
  )
}
