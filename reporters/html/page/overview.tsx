import type { VNode } from 'preact'
import { plainLine } from '../../../src/util/plain-text.ts'
import { plural } from '../../format.ts'
import type { Board, Report, State } from '../model.ts'
import { Grid } from './grid.tsx'
import { Leaderboard } from './leaderboard.tsx'
import { Badge, Pill } from './parts.tsx'
import { href } from './route.ts'
import { Scatter } from './scatter.tsx'
import { TokenShares } from './token-shares.tsx'

export function Overview({ report, board, boardIndex }: { report: Report; board: Board; boardIndex: string }): VNode {
  const counts = Object.entries(board.counts).filter(([state, count]) => state !== 'ungraded' || count > 0)
  return (
    <>
      {report.boards.length > 1 && (
        <nav class="tabs" aria-label="Models">
          {report.boards.map((each, index) => (
            <a key={each.title} href={href({ board: String(index) })} aria-current={each === board}>
              {plainLine(each.title)}
            </a>
          ))}
        </nav>
      )}
      <div class="title">
        <div>
          <h1 tabIndex={-1}>
            {plainLine(board.title)} <Badge board={board} />
          </h1>
          <p class="hint">
            {plural(board.entrants.length, 'tool')} × {plural(board.scenarios.length, 'scenario')}. {board.caveat}
          </p>
        </div>
        <p class="tally">
          {counts.map(([state, count]) => (
            <span key={state} class={count === 0 ? 'none' : undefined}>
              <Pill state={state as State}>{`${count} ${state}`}</Pill>
            </span>
          ))}
        </p>
      </div>
      {report.cuts.map((cut) => (
        <p key={cut} class="callout">
          {cut}
        </p>
      ))}
      <Leaderboard board={board} boardIndex={boardIndex} />
      <div class="charts">
        <TokenShares board={board} boardIndex={boardIndex} />
        {board.ranked && <Scatter board={board} boardIndex={boardIndex} />}
      </div>
      <Grid board={board} boardIndex={boardIndex} />
    </>
  )
}
