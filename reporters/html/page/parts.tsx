import type { ComponentChildren, VNode } from 'preact'
import { useState } from 'preact/hooks'
import { plainText } from '../../../src/util/plain-text.ts'
import { formatCount } from '../../format.ts'
import type { Board, State } from '../model.ts'

const FOLDED = { lines: 14, characters: 1600 }

/** So that no state is told by colour alone. */
export const GLYPHS: Record<State, string> = {
  passed: '✓',
  failed: '✕',
  errored: '!',
  skipped: '–',
  judged: '◆',
  ungraded: '○',
}

interface Parent {
  children?: ComponentChildren
}

export function Pill({ state, children = state }: Parent & { state: State }): VNode {
  return (
    <span class={`pill ${state}`}>
      <span aria-hidden="true">{GLYPHS[state]}</span> {children}
    </span>
  )
}

export function Badge({ board: { badge } }: { board: Board }): VNode | null {
  return badge ? <span class="badge">{badge}</span> : null
}

export function Card(props: Parent & { title: string; hint?: string; action?: ComponentChildren }): VNode {
  return (
    <section class="card" aria-label={props.title}>
      <header>
        <div>
          <h2>{props.title}</h2>
          {props.hint && <p class="hint">{props.hint}</p>}
        </div>
        {props.action}
      </header>
      {props.children}
    </section>
  )
}

export function Switch<T extends string>(props: { options: readonly T[]; value: T; set: (value: T) => void }): VNode {
  return (
    <div class="switch">
      {props.options.map((option) => (
        <button key={option} type="button" aria-pressed={option === props.value} onClick={() => props.set(option)}>
          {option}
        </button>
      ))}
    </div>
  )
}

export function Empty({ children }: Parent): VNode {
  return <p class="empty">{children}</p>
}

/** Text from a trace, without terminal escapes. A long one is folded. */
export function Text({ text, prose = false }: { text: string; prose?: boolean }): VNode {
  const [open, setOpen] = useState(false)
  const whole = plainText(text).trimEnd()
  const start = whole.slice(0, FOLDED.characters).split('\n', FOLDED.lines).join('\n')
  return (
    <div>
      <pre class={prose ? 'prose' : undefined}>{open ? whole : start}</pre>
      {start !== whole && (
        <button type="button" class="more" aria-expanded={open} onClick={() => setOpen(!open)}>
          {open ? 'Show less' : `Show ${formatCount(whole.length - start.length)} more characters`}
        </button>
      )}
    </div>
  )
}

export function Cut({ bytes, file, kept }: { bytes: number; file: string; kept: 'start' | 'end' }): VNode | null {
  if (bytes === 0) return null
  return (
    <p class="callout">
      Cut from this report: the {kept === 'end' ? 'first' : 'last'} {formatCount(bytes)} bytes. trace/{file} has all of
      it.
    </p>
  )
}

export function Head({ names, textColumns = 1 }: { names: readonly string[]; textColumns?: number }): VNode {
  return (
    <thead>
      <tr>
        {names.map((name, index) => (
          <th key={name} scope="col" class={index < textColumns ? undefined : 'number'}>
            {name}
          </th>
        ))}
      </tr>
    </thead>
  )
}

/** As a CSS length. */
export function percent(part: number, whole: number): string {
  return `${whole > 0 ? (100 * part) / whole : 0}%`
}
