import type { VNode } from 'preact'
import { useLayoutEffect, useMemo, useState } from 'preact/hooks'
import { plainLine } from '../../../src/util/plain-text.ts'
import type { Report } from '../model.ts'
import { AttemptView } from './attempt-view.tsx'
import { Overview } from './overview.tsx'
import { Empty, Switch } from './parts.tsx'
import { findPick, picksOf } from './picks.ts'
import { href, useRoute, useViewFocus } from './route.ts'
import { ToolView } from './tool-view.tsx'

const THEMES = ['Auto', 'Light', 'Dark'] as const

export function App({ report }: { report: Report }): VNode {
  const route = useRoute()
  const picks = useMemo(() => picksOf(report), [report])
  const pick = findPick(picks, route.a)
  const boardIndex = pick?.boardIndex ?? route.board ?? '0'
  const board = report.boards[Number(boardIndex)]
  const entrant = pick?.entrant ?? board?.entrants.find(({ tool }) => tool === route.tool)
  useViewFocus(pick?.run.id ?? href({ board: boardIndex, tool: entrant?.tool }))

  const view = (): VNode => {
    if (pick) return <AttemptView pick={pick} picks={picks} route={route} />
    if (!board || route.a || (route.tool && !entrant)) {
      return (
        <Empty>
          This report holds no such result. <a href={href({})}>Go to the leaderboard.</a>
        </Empty>
      )
    }
    if (entrant) return <ToolView board={board} entrant={entrant} />
    return <Overview report={report} board={board} boardIndex={boardIndex} />
  }
  return (
    <>
      <header class="bar">
        <nav aria-label="Breadcrumb">
          <a class="brand" href={href({ board: board && boardIndex })}>
            Agent lab
          </a>
          {entrant && <a href={href({ board: boardIndex, tool: entrant.tool })}>{plainLine(entrant.tool)}</a>}
          {pick && <span>{plainLine(pick.run.scenario)}</span>}
        </nav>
        <ThemeSwitch />
      </header>
      <main>{view()}</main>
    </>
  )
}

function ThemeSwitch(): VNode {
  const [theme, setTheme] = useState<(typeof THEMES)[number]>('Auto')
  useLayoutEffect(() => {
    document.documentElement.style.colorScheme = theme === 'Auto' ? '' : theme.toLowerCase()
  }, [theme])
  return <Switch options={THEMES} value={theme} set={setTheme} />
}
