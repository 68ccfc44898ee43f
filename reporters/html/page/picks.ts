import { type Attempt, attemptId, type Board, type Case, type Entrant, type Report } from '../model.ts'
import { href } from './state/route.ts'

/** One tool under one board's conditions. */
export interface Pair {
  board: Board
  entrant: Entrant
  /** With its model, where several are shown together. */
  name: string
}

/** An attempt and all that it belongs to. A skipped case has no attempt. */
export interface Shown extends Pair {
  id: string
  run: Case
  attempt?: Attempt
}

export function pairsOn(board: Board): Pair[] {
  return board.entrants.map((entrant) => ({ board, entrant, name: entrant.label }))
}

/** In the order of the table of every tool on every model. */
export function pairsAcross({ boards, choice }: Report): Pair[] {
  return (choice?.pairs ?? []).flatMap(({ tool, model, board: id }) => {
    const board = boards.find((each) => each.id === id)
    const entrant = board?.entrants.find((each) => each.tool === tool)
    return board && entrant ? { board, entrant, name: `${tool} on ${model}` } : []
  })
}

export function pairHref({ board, entrant }: Pick<Pair, 'board' | 'entrant'>): string {
  return href({ board: board.id, tool: entrant.tool })
}

export function picksOf(pairs: readonly Pair[]): Shown[] {
  return pairs.flatMap((pair) =>
    pair.entrant.cases.flatMap((run): Shown[] => {
      if (run.attempts.length === 0) return [{ ...pair, run, id: run.id }]
      return run.attempts.map((attempt) => ({ ...pair, run, id: attemptId(run, attempt), attempt }))
    }),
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
    ...(attempt && run.attempts.length > 1 ? [`attempt ${attempt.number}`] : []),
  ]
}
