import type { VNode } from 'preact'
import { useState } from 'preact/hooks'
import { groupBy } from '../../../src/results/collections.ts'
import { plainLine } from '../../../src/util/plain-text.ts'
import type { Table } from '../../section.ts'
import type { Board } from '../model.ts'
import { Card, Head, percent, Switch } from './parts.tsx'
import { href } from './route.ts'

const COLUMNS = ['Main columns', 'All columns'] as const
const LINKED = ['tool', 'tokens', 'cost']

export interface BoardProps {
  board: Board
  boardIndex: string
}

export function Leaderboard({ board, boardIndex }: BoardProps): VNode {
  const [columns, setColumns] = useState<(typeof COLUMNS)[number]>('Main columns')
  // Tables with the same columns are set as one, so that their figures line up.
  const sets = groupBy(columns === 'All columns' ? board.fullTables : board.tables, ({ head }) => head.join())
  return (
    <Card
      title={board.ranked ? 'Leaderboard' : 'Replays'}
      hint={`${board.ranked ? 'Fewest tokens first. ' : ''}Open a tool for the attempts and requests behind its figures.`}
      action={<Switch options={COLUMNS} value={columns} set={setColumns} />}
    >
      {[...sets].map(([key, tables]) => (
        <div key={key} class="scroll">
          <table>
            <Head names={tables[0].head} textColumns={tables[0].textColumns} />
            {tables.map((table) => (
              <Rows key={table.title} table={table} board={board} boardIndex={boardIndex} />
            ))}
          </table>
        </div>
      ))}
      <ul class="notes">
        {board.notes.map((note) => (
          <li key={note}>{plainLine(note)}</li>
        ))}
      </ul>
    </Card>
  )
}

function Rows({ table, board, boardIndex }: BoardProps & { table: Table }): VNode {
  const { title, head, rows, textColumns = 1 } = table
  const cell = (row: string[], text: string, column: string): VNode | string => {
    const entrant = board.entrants.find(({ label }) => label === row[0])
    if (entrant && LINKED.includes(column) && text !== '-')
      return <a href={href({ board: boardIndex, tool: entrant.tool })}>{text}</a>
    if (!entrant?.out_of || column !== 'pass') return text
    return (
      <>
        <span class="meter">
          <span style={{ width: percent(entrant.counts.passed, entrant.out_of) }} />
        </span>
        <span class="passes">{text}</span>
      </>
    )
  }
  return (
    <tbody>
      <tr class="group">
        <th scope="rowgroup" colSpan={head.length}>
          {title}
        </th>
      </tr>
      {rows.map((row) => (
        <tr key={row[0]}>
          {row.map((text, index) => {
            const Cell = index === 0 ? 'th' : 'td'
            const kind = `${index < textColumns ? '' : 'number'} ${['0', '-', 'unknown'].includes(text) ? 'quiet' : ''}`
            return (
              <Cell key={head[index]} class={kind}>
                {cell(row, plainLine(text), head[index] ?? '')}
              </Cell>
            )
          })}
        </tr>
      ))}
    </tbody>
  )
}
