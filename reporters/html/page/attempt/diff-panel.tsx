import type { VNode } from 'preact'
import { plainText } from '../../../../src/util/plain-text.ts'
import { Empty } from '../parts.tsx'
import { Fold } from '../text.tsx'
import { Cut } from './cut.tsx'
import { hasEnded, type PanelProps } from './side.ts'

const OPEN_LINES = 400
const KINDS = new Map([
  ['+', 'added'],
  ['-', 'removed'],
  [' ', 'same'],
])

export function DiffPanel({ pick, record, detail: { diff } }: PanelProps): VNode {
  if (!diff && !hasEnded(record)) return <Empty>The attempt has not ended, so it has no diff.</Empty>
  if (!diff) return <Empty>No change to the work tree was recorded.</Empty>
  // Every line of a file's content has a prefix, so none can pass for a heading or a cut.
  const lines = diff.text.replace(/\n$/, '').split('\n')
  const isCut = (line: string): boolean => /^# (Cut:|Files too large)/.test(line)
  const files = lines
    .filter((line) => !isCut(line))
    .join('\n')
    .split(/\n(?=diff --git )/)
    .filter(Boolean)
  return (
    <>
      {files.map((patch, at) => (
        <File key={patch} id={`${pick.id} diff ${at}`} patch={patch} />
      ))}
      {lines.filter(isCut).map((line) => (
        <p key={line} class="callout">
          {line.slice(2)}
        </p>
      ))}
      <Cut pick={pick} bytes={diff.cutBytes} file="work.diff" kept="start" />
    </>
  )
}

function File({ id, patch }: { id: string; patch: string }): VNode {
  const [heading = '', ...rest] = patch.split('\n')
  const hunks = rest.findIndex((line) => line.startsWith('@@'))
  const lines = rest.filter((line, index) => index >= hunks || !/^(---|\+\+\+) /.test(line))
  const count = (mark: string): number => lines.filter((line) => line.startsWith(mark)).length
  const path = /^diff --git (?:"a\/((?:\\.|[^"\\])*)"|a\/(\S*))/.exec(heading)?.slice(1).join('') ?? heading
  return (
    <Fold id={id} class="file" open={lines.length <= OPEN_LINES}>
      <summary>
        <code>{plainText(path)}</code> {count('+') > 0 && <span class="added">+{count('+')}</span>}{' '}
        {count('-') > 0 && <span class="removed">−{count('-')}</span>}
      </summary>
      <pre>
        {lines.map((line, index) => (
          <span key={index} class={KINDS.get(line.charAt(0)) ?? 'about'}>
            {plainText(line.replaceAll('\r', '␍'))}
          </span>
        ))}
      </pre>
    </Fold>
  )
}
