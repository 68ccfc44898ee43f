import type { VNode } from 'preact'
import { plainLine } from '../../../../src/util/plain-text.ts'
import { plural } from '../../../format.ts'
import { attemptId, type Board } from '../../model.ts'
import { Card, Title } from '../parts.tsx'
import { type Pair, whichTry } from '../picks.ts'
import { href } from '../state/route.ts'
import { type FailureGroup, failuresOf } from './failure-groups.ts'

/** Of a case that has a failed attempt, and is not among the failed cases. */
const OUTCOMES: Record<string, string> = {
  passed: 'a later attempt passed',
  errored: 'its case errored',
  skipped: 'its case is skipped',
  unfinished: 'its case is unfinished',
}

/** The attempts behind one count of "Why attempts failed". */
export function FailureView({ group, pairs, board }: { group: FailureGroup; pairs: Pair[]; board?: Board }): VNode {
  const failures = pairs.flatMap(failuresOf).filter(group.seen)
  const whose = pairs.length === 1 ? pairs[0]?.name : 'Every agent'
  return (
    <>
      <Title title={group.title} board={board} hint={`${whose}, ${board?.title ?? 'every model'}.`} />
      <Card title={plural(failures.length, 'attempt')}>
        <ol class="failures">
          {failures.map((failure) => {
            const { pair, run, attempt } = failure
            const about = [pair.name, ...whichTry(run, attempt), OUTCOMES[run.pending ?? run.state]]
            return (
              <li key={attemptId(run, attempt)}>
                <div>
                  <a href={href({ a: attemptId(run, attempt) })}>{plainLine(run.scenario)}</a>{' '}
                  <span class="quiet">{plainLine(about.filter(Boolean).join(', '))}</span>
                </div>
                <div>
                  {plainLine(group.seen(failure) || '')}
                  {attempt === run.attempts.at(-1) && <p class="hint">{run.check}</p>}
                </div>
              </li>
            )
          })}
        </ol>
      </Card>
    </>
  )
}
