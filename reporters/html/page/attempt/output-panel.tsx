import type { VNode } from 'preact'
import { plainText } from '../../../../src/util/plain-text.ts'
import { Empty } from '../parts.tsx'
import { Cut } from './cut.tsx'
import { hasEnded, type PanelProps } from './side.ts'

export function OutputPanel({ pick, record, detail: { answer, logs, verifier, fetches } }: PanelProps): VNode {
  const fetched = fetches.map(({ status, method, path }) => `${status} ${method} ${path}`).join('\n')
  const parts = [
    { name: 'Answer', text: answer ?? '', cutBytes: 0 },
    ...logs,
    ...verifier,
    { name: 'Requests to the scenario’s web pages', text: fetched, cutBytes: 0 },
  ].filter(({ text }) => text)
  if (parts.length === 0) {
    return (
      <Empty>
        {hasEnded(record) ? 'The agent printed nothing.' : 'The attempt has not ended, and no output is stored.'}
      </Empty>
    )
  }
  return (
    <>
      {parts.map(({ name, text, cutBytes }) => (
        <div key={name} class="log">
          <h3>{plainText(name)}</h3>
          <Cut pick={pick} bytes={cutBytes} file={name} kept="end" />
          <pre class="raw">{plainText(text)}</pre>
        </div>
      ))}
    </>
  )
}
