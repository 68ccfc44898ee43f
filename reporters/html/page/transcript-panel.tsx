import type { VNode } from 'preact'
import type { ToolCall } from '../../../src/results/tool-calls.ts'
import type { AgentStep, Step } from '../../../src/results/transcript.ts'
import { plainLine } from '../../../src/util/plain-text.ts'
import type { ChatTool } from '../../../src/wire/chat.ts'
import { formatDuration, plural } from '../../format.ts'
import { Empty, Text } from './parts.tsx'
import { type PanelProps, requestHref } from './side.ts'
import { callTokens } from './usage.ts'

export function TranscriptPanel(props: PanelProps): VNode {
  const { steps, tools } = props.detail.transcript
  if (steps.length === 0) return <Empty>No model was called.</Empty>
  return (
    <ol class="transcript">
      {tools.length > 0 && <Tools tools={tools} />}
      {steps.map((step, index) => (
        <Told key={index} step={step} link={requestHref(props, step.seq)} />
      ))}
    </ol>
  )
}

function Tools({ tools }: { tools: ChatTool[] }): VNode {
  const sized = tools.map((tool) => ({ tool, size: JSON.stringify(tool).length })).sort((a, b) => b.size - a.size)
  return (
    <li class="step schemas">
      <details>
        <summary>
          <b>Tool schemas</b> <span class="quiet">{plural(tools.length, 'tool')}, largest first</span>
        </summary>
        {sized.map(({ tool, size }) => (
          <details key={tool.function?.name} class="schema">
            <summary>
              <code>{plainLine(String(tool.function?.name ?? tool.type))}</code>{' '}
              <span class="quiet">{plural(size, 'character')}</span>
            </summary>
            <Text text={JSON.stringify(tool.function ?? tool, null, 2)} />
          </details>
        ))}
      </details>
    </li>
  )
}

/** System prompts and side calls start closed. */
function Told({ step, link }: { step: Step; link: string }): VNode {
  const { role, side, text, seq } = step
  const names = { system: 'System prompt', user: 'User', agent: `Call ${seq}` }
  const invented = step.role === 'agent' && step.fromHistory
  return (
    <li class={`step ${{ system: 'system', user: 'history', agent: 'completion' }[role]}`}>
      <details open={!side && role !== 'system'}>
        <summary>
          <b>{invented ? 'Put in the history by the agent' : names[role]}</b>{' '}
          <span class="quiet">
            {[side && 'side call', role !== 'agent' && plural(text.length, 'character')].filter(Boolean).join(', ')}
          </span>
        </summary>
        {step.role === 'agent' ? <Reply step={step} /> : <Text text={text} prose />}
      </details>
      {step.role === 'agent' && !invented && (
        <a class="usage" href={link} title="Open the raw request">
          {`${callTokens(step.usage, step.usage?.prompt_tokens)} in · ${callTokens(step.usage, step.usage?.completion_tokens)} out · ${formatDuration(step.latency?.total_ms ?? null)}`}
        </a>
      )}
    </li>
  )
}

function Reply({ step: { reasoning, text, cut, error, toolCalls, seq } }: { step: AgentStep }): VNode {
  return (
    <>
      {reasoning && (
        <div class="reasoning">
          <h3>Reasoning</h3>
          <Text text={reasoning} prose />
        </div>
      )}
      {text && <Text text={text} prose />}
      {cut && <p class="callout">The reply was cut. trace/resp-{seq}.txt has all of it.</p>}
      {error && (
        <div class="verdict failed">
          <Text text={error} />
        </div>
      )}
      {!(reasoning || text || error || toolCalls.length > 0) && <p class="quiet">An empty reply.</p>}
      {toolCalls.map((call) => (
        <Called key={call} call={call} />
      ))}
    </>
  )
}

function Called({ call: { name, arguments: given, result } }: { call: ToolCall }): VNode {
  const named = typeof given === 'object' && given !== null && !Array.isArray(given)
  return (
    <div class="called">
      <h3>
        <code>{plainLine(name)}</code>
      </h3>
      <dl>
        {Object.entries(named ? given : { input: given }).map(([field, value]) => (
          <div key={field}>
            <dt>{plainLine(field)}</dt>
            <dd>
              <Text text={typeof value === 'string' ? value : JSON.stringify(value)} />
            </dd>
          </div>
        ))}
        <div class="result">
          <dt>result</dt>
          <dd>
            {result ? <Text text={result} /> : <span class="quiet">{result === '' ? 'empty' : 'none was sent'}</span>}
          </dd>
        </div>
      </dl>
    </div>
  )
}
