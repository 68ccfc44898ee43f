import type { VNode } from 'preact'
import { groupBy } from '../../../src/results/collections.ts'
import { plainLine } from '../../../src/util/plain-text.ts'
import { formatTokens } from '../../format.ts'
import type { Case, Entrant } from '../model.ts'
import type { BoardProps } from './leaderboard.tsx'
import { Card, GLYPHS } from './parts.tsx'
import { whichTry } from './picks.ts'
import { href } from './route.ts'

const MOVES = new Map<string, [down: number, right: number]>([
  ['ArrowUp', [-1, 0]],
  ['ArrowDown', [1, 0]],
  ['ArrowLeft', [0, -1]],
  ['ArrowRight', [0, 1]],
])

export function Grid({ board, boardIndex }: BoardProps): VNode {
  const columns = board.entrants.map((entrant) => ({
    entrant,
    runs: groupBy(entrant.cases, ({ scenario }) => scenario),
  }))
  return (
    <Card
      title="Tools × scenarios"
      hint="The verdict and tokens of each case; ×2 marks two attempts. Open a case to read it."
    >
      <div class="scroll">
        <table class="grid" onKeyDown={move}>
          <thead>
            <tr>
              <th scope="col">scenario</th>
              {board.entrants.map(({ tool, label }) => (
                <th key={tool} scope="col">
                  <a href={href({ board: boardIndex, tool })}>{plainLine(label)}</a>
                </th>
              ))}
            </tr>
          </thead>
          <tbody>
            {board.scenarios.map((scenario) => (
              <tr key={scenario}>
                <th scope="row">
                  {plainLine(scenario)}
                  {board.broken.includes(scenario) && <span class="quiet"> (its reference fails here)</span>}
                </th>
                {columns.map(({ entrant, runs }) => (
                  <td key={entrant.tool}>
                    <div>
                      {runs.get(scenario)?.map((run) => <Cell key={run.id} entrant={entrant} run={run} />) ?? (
                        <span class="quiet">not run</span>
                      )}
                    </div>
                  </td>
                ))}
              </tr>
            ))}
          </tbody>
        </table>
      </div>
    </Card>
  )
}

function Cell({ entrant, run }: { entrant: Entrant; run: Case }): VNode {
  const { id, state, scenario, spend, attempts, trials, check } = run
  const tries = attempts.filter(({ record }) => record.counted).length
  const tokens = formatTokens(spend.tokens.total, spend.tokens_quality)
  const score = attempts.at(-1)?.record.judge?.score ?? 'unreadable'
  const figure = state === 'errored' || state === 'skipped' ? state : state === 'judged' ? `score ${score}` : tokens
  const name = plainLine([`${entrant.tool} on ${scenario}`, ...whichTry(run)].join(', '))
  return (
    <a
      class={`cell ${state}`}
      href={href({ a: id })}
      aria-label={`${name}: ${state}, ${tokens} tokens`}
      title={`${state}: ${plainLine(check, 200)}`}
    >
      <b>{GLYPHS[state]}</b>
      {tries > 1 && <small>×{tries}</small>}
      {trials === 1 && <span>{figure}</span>}
    </a>
  )
}

/** The arrow keys move from cell to cell, passing over those that were not run. */
function move(event: KeyboardEvent): void {
  const [down = 0, right = 0] = (!event.altKey && !event.metaKey && MOVES.get(event.key)) || []
  const from = (event.target as Element).closest('td')
  if (!from || down + right === 0) return
  const { rows } = event.currentTarget as HTMLTableElement
  const { rowIndex } = from.parentElement as HTMLTableRowElement
  event.preventDefault()
  for (let step = 1; ; step++) {
    const cell = rows[rowIndex + down * step]?.cells[from.cellIndex + right * step]
    const link = cell?.querySelector<HTMLElement>('a.cell')
    link?.focus()
    if (link || !cell) return
  }
}
