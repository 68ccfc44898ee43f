import type { VNode } from 'preact'
import { groupBy, sum } from '../../../../src/results/collections.ts'
import { listed } from '../../../../src/util/suggest.ts'
import { formatCost, formatPercent, plural } from '../../../format.ts'
import type { Case, Choosing, Used } from '../../model.ts'
import { Card, Head, Notes } from '../parts.tsx'
import { addUsed, costText, isGraded, tokensText } from '../spend.ts'
import { accountsOf, whyLeftOut } from './accounts.ts'

export function UsedRow({ name, used, kind, rest }: { name: string; used: Used; kind?: string; rest?: number }): VNode {
  return (
    <tr class={kind}>
      <th scope="row">{name}</th>
      <td class="number">{tokensText(used)}</td>
      <td class="number">{costText(used)}</td>
      {rest && <td colSpan={rest} />}
    </tr>
  )
}

/** From all that was spent to the leaderboard's figures. */
export function Sums({ cases }: { cases: Case[] }): VNode {
  const tries = cases.flatMap((run) => run.attempts.map((attempt) => ({ ...attempt, why: whyLeftOut(run, attempt) })))
  const counted = tries.filter(({ why }) => !why)
  const leftOut = [...groupBy(tries, ({ why }) => why)].filter(([why]) => why)
  const accounts = accountsOf(cases)
  const hasTrials = accounts.some(({ ran }) => ran.length > 1)
  return (
    <Card title="How it adds up">
      <table class="sums">
        <Head names={['', 'tokens', 'cost']} />
        <tbody>
          <UsedRow name={`All ${plural(tries.length, 'attempt')}`} used={addUsed(tries)} />
          {leftOut.map(([why, all]) => (
            <UsedRow key={why} name={`Less ${all.length} left out: ${why}`} used={addUsed(all)} />
          ))}
          {hasTrials && leftOut.length > 0 && (
            <UsedRow name={`The ${counted.length} that count`} used={addUsed(counted)} />
          )}
        </tbody>
        <tfoot>
          <UsedRow
            name={hasTrials ? 'One pass, with each scenario as the mean of its trials' : 'One pass'}
            used={addUsed(accounts.map(({ mean }) => mean))}
          />
        </tfoot>
      </table>
    </Card>
  )
}

/** From the same attempts to its row among every tool on every model. */
export function ChoiceSums({ cases, chosen }: { cases: Case[]; chosen: Choosing['pairs'][number] }): VNode {
  const { leftOut, compared, pass_rate, cost_per_solved, tokens_quality } = chosen
  const accounts = accountsOf(cases.filter((run) => isGraded(run) && !leftOut.includes(run.scenario)))
  const used = addUsed(accounts.map(({ mean }) => mean))
  const solved = sum(accounts, ({ ran }) => ran.filter(({ state }) => state === 'passed').length / ran.length)
  const solvedText = String(Number(solved.toFixed(2)))
  const rest = addUsed(accountsOf(cases.filter((run) => leftOut.includes(run.scenario))).map(({ mean }) => mean))
  return (
    <Card
      title="Among every tool on every model"
      part="choice"
      hint={`Over the ${plural(accounts.length, 'scenario')} on which ${compared ? 'every compared pair' : 'it'} has a verdict, each as the mean of its trials.`}
    >
      <dl class="figures">
        <div>
          <dt>pass rate</dt>
          <dd>{`${solvedText} solved ÷ ${accounts.length} = ${formatPercent(pass_rate)}`}</dd>
        </div>
        <div>
          <dt>cost per solved task</dt>
          <dd>{`${costText(used)} ÷ ${solvedText} solved = ${solved > 0 ? formatCost(cost_per_solved, tokens_quality) : 'none solved'}`}</dd>
        </div>
      </dl>
      <Notes
        notes={[
          leftOut.length > 0 &&
            `Left out, as another pair has no verdict there: ${costText(rest)} on ${listed(leftOut)}.`,
        ]}
      />
    </Card>
  )
}
