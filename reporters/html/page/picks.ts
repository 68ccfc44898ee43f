import type { Attempt, Board, Case, Entrant, Report } from '../model.ts'

/** An attempt and all that it belongs to. A skipped case has no attempt. */
export interface Shown {
  id: string
  boardIndex: string
  board: Board
  entrant: Entrant
  run: Case
  attempt?: Attempt
}

export function picksOf({ boards }: Report): Shown[] {
  return boards.flatMap((board, index) =>
    board.entrants.flatMap((entrant) =>
      entrant.cases.flatMap((run): Shown[] => {
        const within = { boardIndex: String(index), board, entrant, run }
        if (run.attempts.length === 0) return [{ ...within, id: run.id }]
        return run.attempts.map((attempt) => ({ ...within, id: attempt.id, attempt }))
      }),
    ),
  )
}

/** A case's id stands for its deciding attempt, which is the last. */
export function findPick(picks: readonly Shown[], id: string | undefined): Shown | undefined {
  return picks.findLast((pick) => pick.id === id || pick.run.id === id)
}

/** Tells an attempt from the others of its tool on its scenario. */
export function whichTry(run: Case, attempt?: Attempt): string[] {
  return [
    ...(run.trials > 1 ? [`trial ${run.trial}`] : []),
    ...(attempt && run.attempts.length > 1 ? [`attempt ${attempt.record.number}`] : []),
  ]
}
