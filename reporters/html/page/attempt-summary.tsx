import type { VNode } from 'preact'
import { plainLine } from '../../../src/util/plain-text.ts'
import { formatCost, formatCount, formatDuration, formatKilobytes, formatTokens } from '../../format.ts'
import type { Attempt } from '../model.ts'
import { Badge, GLYPHS, Pill, Text } from './parts.tsx'
import { type Shown, whichTry } from './picks.ts'
import { href, type Route } from './route.ts'
import { ShareBar, ShareLegend } from './share-bar.tsx'
import { CALL_OF, type Side } from './side.ts'

export function AttemptSummary({ pick, side, route }: { pick: Shown; side: Side; route: Route }): VNode {
  const { id, board, entrant, run, attempt } = pick
  const { state } = attempt ?? run
  const about = [run.scenario, ...whichTry(run), board.title, run.version && `version ${run.version}`, run.runtime]
  return (
    <section class="card summary">
      <header>
        <div>
          <h2>
            {plainLine([entrant.tool, ...entrant.labels.map((label) => `(${label})`)].join(' '))} <Pill state={state} />{' '}
            <Badge board={board} />
          </h2>
          <p class="hint">{plainLine(about.filter(Boolean).join(' · '))}</p>
        </div>
        {run.attempts.length > 1 && (
          <nav class="switch" aria-label="Attempts">
            {run.attempts.map((each) => (
              <a
                key={each.id}
                href={href({ ...route, [side]: each.id, [CALL_OF[side]]: undefined })}
                aria-current={each === attempt}
                aria-label={`Attempt ${each.record.number}, ${each.state}`}
              >
                {GLYPHS[each.state]} {each.record.number}
              </a>
            ))}
          </nav>
        )}
      </header>
      <div class={`verdict ${state}`}>
        <Text text={(attempt?.record ?? run).check || state} />
      </div>
      {attempt && <Findings record={attempt.record} />}
      {attempt && <Figures attempt={attempt} route={route} />}
      <p class="hint">
        Folder: <code>{id}</code>
      </p>
    </section>
  )
}

function Findings({ record }: { record: Attempt['record'] }): VNode {
  const { grades = {}, judge, notes = [], edited_tests = [], counted, ending, exit_code, mcp } = record
  const remarks = [
    !counted && 'Not counted as one of the agent’s attempts.',
    (ending !== 'completed' || exit_code !== 0) && `Ending: ${ending}, exit code ${exit_code}.`,
    edited_tests.length > 0 && `Edited tests: ${edited_tests.join(', ')}.`,
    mcp && `MCP servers: ${mcp.servers.join(', ') || 'none'}. Calls to them: ${mcp.calls}.`,
    mcp?.reached_model === false && 'No request offered the model any tool of those servers.',
    ...notes,
  ]
  return (
    <ul class="findings">
      {Object.entries<{ passed: boolean; reason: string }>(grades).map(([name, { passed, reason }]) => (
        <li key={name}>
          <Pill state={passed ? 'passed' : 'failed'}>{`${name} ${passed ? 'passed' : 'failed'}`}</Pill>{' '}
          {plainLine(reason)}
        </li>
      ))}
      {judge && (
        <li>
          <Pill state="judged">model-judged {judge.score ?? 'unreadable'}</Pill>{' '}
          {plainLine(`${judge.model}: ${judge.reason}`)}
        </li>
      )}
      {remarks.map((remark) => remark && <li key={remark}>{plainLine(remark)}</li>)}
    </ul>
  )
}

function Figures({ attempt: { record, shares }, route }: { attempt: Attempt; route: Route }): VNode {
  const { tokens, tokens_quality, cost, orchestration, wall_ms, startup_ms, max_rss_kb } = record
  const figures: [name: string, value: string, tab?: string][] = [
    ['tokens', formatTokens(tokens.total, tokens_quality), 'Context'],
    ['cost', formatCost(cost, tokens_quality), 'Context'],
    ['model calls', formatCount(orchestration.model_calls), 'Requests'],
    ['tool calls', formatCount(orchestration.tool_calls), 'Transcript'],
    ['wall', formatDuration(wall_ms), 'Timeline'],
    ['start-up', startup_ms === undefined ? '-' : formatDuration(startup_ms), 'Timeline'],
    ['peak memory', formatKilobytes(max_rss_kb)],
  ]
  return (
    <>
      <dl class="figures">
        {figures.map(([name, value, tab]) => (
          <div key={name}>
            <dt>{name}</dt>
            <dd>{tab ? <a href={href({ ...route, tab })}>{value}</a> : value}</dd>
          </div>
        ))}
      </dl>
      {tokens.total > 0 && (
        <div>
          <ShareBar shares={shares} />
          <ShareLegend shares={shares} figures />
        </div>
      )}
    </>
  )
}
