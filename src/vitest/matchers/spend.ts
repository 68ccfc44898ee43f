import type { Attempt } from '../../scenario/types.ts'
import { type Match, type MatcherContext, match } from './match.ts'

export function toUseTokensBelow(this: MatcherContext, attempt: Attempt, total: number): Match {
  return below(this, attempt, { subject: 'tokens', spent: attempt.tokens.total, limit: total, unit: '' })
}

export function toCostBelow(this: MatcherContext, attempt: Attempt, usd: number): Match {
  return below(this, attempt, { subject: 'cost', spent: attempt.cost.usd, limit: usd, unit: '$' })
}

function below(
  { isNot }: MatcherContext,
  { tokensQuality }: Attempt,
  { subject, spent, limit, unit }: { subject: string; spent: number | null; limit: number; unit: string },
): Match {
  if (!Number.isFinite(limit)) throw new TypeError(`The limit on ${subject} must be a finite number, not ${limit}.`)
  const expected = `${isNot ? 'at least' : 'below'} ${unit}${limit}`
  // What is not known fails either way round, so `pass` follows `isNot`.
  if (spent === null) return match(isNot, { subject, expected, received: 'an unknown amount' })
  if (tokensQuality !== 'partial') return match(spent < limit, { subject, expected, received: `${unit}${spent}` })
  const received = `${unit}${spent} plus calls of unknown usage`
  return match(spent < limit && isNot, { subject, expected, received })
}
