import type { VNode } from 'preact'
import { plainLine } from '../../../../src/util/plain-text.ts'
import { formatCount } from '../../../format.ts'
import type { Shown } from '../picks.ts'
import { fileHref } from '../state/load.ts'

export function Cut(props: { pick: Shown; bytes: number; file: string; kept: 'start' | 'end' }): VNode | null {
  const { pick, bytes, file, kept } = props
  if (bytes === 0) return null
  return (
    <p class="callout">
      Cut from this report: the {kept === 'end' ? 'first' : 'last'} {formatCount(bytes)} bytes.{' '}
      <WholeFile pick={pick} file={file} />
    </p>
  )
}

export function WholeFile({ pick: { run, attempt }, file }: { pick: Shown; file: string }): VNode {
  const link = fileHref(run.id, attempt?.number ?? 0, file)
  if (!link) return <>“agent-lab view” has all of {plainLine(file)}.</>
  return (
    <a href={link} target="_blank" rel="noreferrer">
      Open all of {plainLine(file)}.
    </a>
  )
}
