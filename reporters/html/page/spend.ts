import { sum } from '../../../src/results/collections.ts'
import { sumCosts } from '../../../src/results/spend.ts'
import { formatCost, formatCount, formatTokens, UNKNOWN } from '../../format.ts'
import type { Board, Case, Used } from '../model.ts'

export function hasRun({ state }: Case): boolean {
  return state !== 'errored' && state !== 'skipped'
}

export function isGraded({ state }: Case): boolean {
  return state === 'passed' || state === 'failed'
}

/** The sum, or with `over` the mean of that many. */
export function addUsed(all: readonly Used[], over = 1): Used {
  const { usd, source } = sumCosts(all.map(({ cost }) => cost))
  const quality = (['partial', 'estimated'] as const).find((worse) => all.some((each) => each.quality === worse))
  return {
    tokens: sum(all, ({ tokens }) => tokens) / over,
    quality: quality ?? 'reported',
    cost: { usd: usd === null ? null : usd / over, source },
  }
}

export function usedBy({ attempts }: Case): Used {
  return addUsed(attempts.filter(({ counted }) => counted))
}

/** A mean keeps its fraction, so that a column of them adds up. */
export function tokensText({ tokens, quality }: Used): string {
  const [whole = '', fraction = ''] = tokens.toFixed(2).split('.')
  const text = formatTokens(Number(whole), quality)
  return text === UNKNOWN || fraction === '00' ? text : `${text}.${fraction.replace(/0$/, '')}`
}

/** With more digits than a table of totals has, for the same reason. */
export function costText({ cost, quality }: Pick<Used, 'cost' | 'quality'>): string {
  const text = formatCost(cost, quality)
  if (!cost.usd || cost.usd < 1e-5) return text
  const [whole = '', fraction = ''] = cost.usd.toFixed(6).split('.')
  return text.replace(/[\d.]+/, `${formatCount(Number(whole))}.${fraction.replace(/0{1,3}$/, '')}`)
}

export function whyNoCost({ source }: Board, { tokens, quality }: Pick<Used, 'tokens' | 'quality'>): string {
  if (source === 'scripted') {
    return 'Cost is unknown because the scripted model has no price. Run with LAB_PRICE_AS=MODEL, or LAB_PRICE, to see what these tokens would cost.'
  }
  return tokens === 0 && quality === 'partial'
    ? 'Tokens and cost are unknown because the provider reported no usage.'
    : 'Cost is unknown because the model has no known price, or a call reported no usage. LAB_PRICE or LAB_PRICE_AS gives later runs a price.'
}
