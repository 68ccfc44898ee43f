import type { VNode } from 'preact'
import { useState } from 'preact/hooks'
import { plainLine } from '../../../src/util/plain-text.ts'
import { formatPercent, formatTokens } from '../../format.ts'
import { addShares, totalOf } from '../shares.ts'
import type { BoardProps } from './leaderboard.tsx'
import { Card, Empty, Switch } from './parts.tsx'
import { href } from './route.ts'
import { ShareBar, ShareLegend } from './share-bar.tsx'

const SCALES = ['Tokens', 'Share'] as const

export function TokenShares({ board, boardIndex }: BoardProps): VNode {
  const [scale, setScale] = useState<(typeof SCALES)[number]>('Tokens')
  const entrants = board.entrants.filter(({ tokens }) => tokens)
  const most = Math.max(...entrants.map(({ tokens }) => tokens ?? 0))
  return (
    <Card
      title="Where the tokens go"
      hint="One pass over the scenarios. The split of each prompt is an estimate."
      action={<Switch options={SCALES} value={scale} set={setScale} />}
    >
      {entrants.length === 0 && <Empty>No tokens were counted.</Empty>}
      <figure class="bars">
        {entrants.map(({ tool, label, shares, tokens, tokens_quality }) => (
          <a key={tool} href={href({ board: boardIndex, tool })}>
            <span class="name">{plainLine(label)}</span>
            <ShareBar shares={shares} whole={scale === 'Tokens' ? most : undefined} />
            <span class="number">
              {scale === 'Tokens'
                ? formatTokens(tokens, tokens_quality)
                : `${formatPercent((shares.system + shares.schemas) / totalOf(shares))} fixed`}
            </span>
          </a>
        ))}
      </figure>
      <ShareLegend shares={addShares(entrants.map(({ shares }) => shares))} />
      {scale === 'Share' && (
        <p class="hint">Fixed: the system prompt and tool schemas, which every call sends again.</p>
      )}
    </Card>
  )
}
