import type { ComponentChildren, VNode } from 'preact'
import { useLayoutEffect, useRef } from 'preact/hooks'
import { plainLine } from '../../../src/util/plain-text.ts'

/** Holds a table that may be wider than the screen, and says so when it is. Its first column stays in view. */
export function Scroll({ title, children }: { title?: string; children: ComponentChildren }): VNode {
  const frame = useRef<HTMLDivElement>(null)
  const whole = useRef<HTMLDivElement>(null)
  const stuckWidth = (): number => frame.current?.querySelector('th')?.offsetWidth ?? 0
  const measure = (): void => {
    const { scrollLeft = 0, scrollWidth = 0, clientWidth = 0 } = frame.current ?? {}
    const [left, right] = [scrollLeft > 1, scrollLeft + clientWidth < scrollWidth - 1]
    frame.current?.style.setProperty('scroll-padding-left', `${stuckWidth() + 4}px`)
    // Not through state: the cue must take its room before a place on the page is restored.
    Object.assign(whole.current?.dataset ?? {}, { left, right })
  }
  useLayoutEffect(() => {
    measure()
    const observer = new ResizeObserver(measure)
    for (const part of [frame.current, frame.current?.firstElementChild]) if (part) observer.observe(part)
    return () => observer.disconnect()
  }, [])
  const turn = (way: number): void =>
    frame.current?.scrollBy({ left: way * 0.8 * (frame.current.clientWidth - stuckWidth()) })
  // A browser leaves a focused link where it is if any of it shows.
  const reveal = ({ target }: Event): void => {
    const link = target as Element
    if (link.matches('a:focus-visible')) link.scrollIntoView({ block: 'nearest', inline: 'nearest' })
  }
  return (
    <div class="wide-table" ref={whole}>
      {title && <h3>{plainLine(title)}</h3>}
      <p class="cue">
        <button type="button" class="more" onClick={() => turn(-1)}>
          ← Earlier columns
        </button>
        <button type="button" class="more" onClick={() => turn(1)}>
          More columns →
        </button>
      </p>
      <div class="scroll" ref={frame} onScroll={measure} onFocusIn={reveal}>
        {children}
      </div>
    </div>
  )
}
