import type { VNode } from 'preact'
import { useMemo } from 'preact/hooks'
import { plainJson, plainText } from '../../../../src/util/plain-text.ts'
import { CUT_MARK } from '../../model.ts'
import type { Body, SplitBody } from '../../trace/model.ts'
import { INDEX } from '../state/load.ts'
import { Cut, WholeFile } from './cut.tsx'
import type { PanelProps } from './side.ts'

/** One leg of a call. `name` is what Save calls it. */
export function RawBody({ body, name, pick, detail }: PanelProps & { body: Body; name: string }): VNode {
  const isJson = 'split' in body
  const text = useMemo(() => (isJson ? plainJson(join(body.split, detail.pieces)) : body.text), [body, detail])
  const cutBytes = isJson ? 0 : body.cutBytes
  const hasCutText = Boolean(INDEX) && text.includes(CUT_MARK)
  const isShortened = cutBytes > 0 || hasCutText
  const file = `${name}${isShortened ? '-shortened' : ''}.${isJson ? 'json' : 'txt'}`
  return (
    <>
      <Cut pick={pick} bytes={cutBytes} file={body.file} kept="start" />
      {hasCutText && (
        <p class="callout">
          A long text in this body was shortened for this report, so it is not all that was sent.{' '}
          <WholeFile pick={pick} file={body.file} />
        </p>
      )}
      <pre key={name} class="raw">
        {plainText(text)}
      </pre>
      <div class="toolbar">
        <span class="hint">{isJson ? `From ${body.file}, indented` : `From ${body.file}`}</span>
        <button type="button" class="more" onClick={() => save(file, text)}>
          {isShortened ? 'Save the shortened copy' : 'Save'}
        </button>
      </div>
    </>
  )
}

function join(body: SplitBody, pieces: unknown[]): object {
  return Object.fromEntries(
    body.map(([field, at]) => [
      field,
      Array.isArray(at) ? at.flatMap(([from, count]) => pieces.slice(from, from + count)) : pieces[at],
    ]),
  )
}

function save(name: string, text: string): void {
  const url = URL.createObjectURL(new Blob([text]))
  Object.assign(document.createElement('a'), { href: url, download: name }).click()
  URL.revokeObjectURL(url)
}
