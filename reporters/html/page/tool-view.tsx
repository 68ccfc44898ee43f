import type { VNode } from 'preact'
import { plainLine } from '../../../src/util/plain-text.ts'
import { formatCost, formatDuration, formatTokens } from '../../format.ts'
import type { Attempt, Board, Case, Entrant } from '../model.ts'
import { Badge, Card, Head, Pill } from './parts.tsx'
import { whichTry } from './picks.ts'
import { href } from './route.ts'
import { ShareBar, ShareLegend } from './share-bar.tsx'

/** The attempts that add up to one row of the leaderboard. */
export function ToolView({ board, entrant }: { board: Board; entrant: Entrant }): VNode {
  const { label, tokens, tokens_quality, cost, shares, cases } = entrant
  const most = cases
    .flatMap(({ attempts }) => attempts)
    .reduce((top, { record }) => Math.max(top, record.tokens.total), 0)
  return (
    <>
      <div class="title">
        <div>
          <h1 tabIndex={-1}>
            {plainLine(label)} <Badge board={board} />
          </h1>
          <p class="hint">
            {plainLine(board.title)}. {board.caveat}
          </p>
        </div>
      </div>
      {Boolean(tokens) && (
        <Card
          title="Where the tokens go"
          hint={`${formatTokens(tokens, tokens_quality)} tokens for one pass over the scenarios, cost ${formatCost(cost, tokens_quality)}.`}
        >
          <ShareBar shares={shares} />
          <ShareLegend shares={shares} figures />
        </Card>
      )}
      <Card title="Attempts" hint="Open an attempt's tokens for the calls behind them.">
        <div class="scroll">
          <table>
            <Head
              names={['scenario', 'verdict', 'tokens by part', 'tokens', 'cost', 'calls', 'wall']}
              textColumns={3}
            />
            <tbody>
              {cases.flatMap((run) =>
                (run.attempts.length > 0 ? run.attempts : [undefined]).map((attempt) => (
                  <AttemptRow key={(attempt ?? run).id} run={run} attempt={attempt} most={most} />
                )),
              )}
            </tbody>
          </table>
        </div>
      </Card>
    </>
  )
}

function AttemptRow({ run, attempt, most }: { run: Case; attempt?: Attempt; most: number }): VNode {
  const { id, state } = attempt ?? run
  const record = attempt?.record
  return (
    <tr>
      <th scope="row">
        <a href={href({ a: id })}>{plainLine(run.scenario)}</a>{' '}
        <span class="quiet">
          {[...whichTry(run, attempt), ...(record?.counted === false ? ['not counted'] : [])].join(', ')}
        </span>
      </th>
      <td>
        <Pill state={state} />
      </td>
      {record ? (
        <>
          <td class="wide">
            <ShareBar shares={attempt.shares} whole={most} />
          </td>
          <td class="number">
            <a href={href({ a: id, tab: 'Context' })}>{formatTokens(record.tokens.total, record.tokens_quality)}</a>
          </td>
          <td class="number">{formatCost(record.cost, record.tokens_quality)}</td>
          <td class="number">{record.orchestration.model_calls}</td>
          <td class="number">{formatDuration(record.wall_ms)}</td>
        </>
      ) : (
        <td colSpan={5} class="quiet">
          {plainLine(run.check, 90)}
        </td>
      )}
    </tr>
  )
}
