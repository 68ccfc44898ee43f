import { useLayoutEffect, useRef } from 'preact/hooks'
import { keep, recall } from './kept.ts'

/** How the page stood when an entry of the browser's history was left. */
interface Place {
  top: number
  /** Of each part that scrolls by itself. */
  inner: [left: number, top: number][]
  /** The link that had the focus: its address, and which of those with that address. */
  link?: [href: string, nth: number]
}

let entry = ''
let wanted: Place | undefined
let isReturn = false

const scrollers = (): HTMLElement[] => [...document.querySelectorAll<HTMLElement>('.scroll, .raw')]
const linksTo = (href: string): HTMLElement[] =>
  [...document.querySelectorAll<HTMLElement>('main a')].filter((link) => link.getAttribute('href') === href)

function leave(): void {
  if (wanted) return
  const href = document.activeElement?.getAttribute('href')
  const place: Place = {
    top: scrollY,
    inner: scrollers().map(({ scrollLeft, scrollTop }) => [scrollLeft, scrollTop]),
    link: href ? [href, linksTo(href).indexOf(document.activeElement as HTMLElement)] : undefined,
  }
  keep('sessionStorage', `place ${entry}`, place)
}

function enter(): void {
  entry = history.state?.entry ?? String(Math.random())
  history.replaceState({ entry }, '')
  wanted = recall('sessionStorage', `place ${entry}`)
  isReturn = wanted !== undefined
}

history.scrollRestoration = 'manual'
enter()
addEventListener('pagehide', leave)
// A link to the address that is already open wipes the entry's state, and tells no one.
addEventListener('click', () => history.replaceState({ entry }, ''))
addEventListener('hashchange', () => {
  leave()
  enter()
})

/** Back, forward or reload led here, so nothing else is to move the page. */
export function hasReturned(): boolean {
  return isReturn
}

/** Call it after each drawing: it waits until nothing is still loading. */
export function restorePlace(): void {
  if (!wanted || !document.querySelector('main') || document.querySelector('[aria-busy=true]')) return
  const { top, inner, link } = wanted
  wanted = undefined
  if (link) linksTo(link[0])[link[1]]?.focus({ preventScroll: true })
  for (const [at, scroller] of scrollers().entries()) scroller.scrollTo(...(inner[at] ?? [0, 0]))
  scrollTo(0, top)
}

/** A new view starts at its heading, or at the part that its link names. */
export function usePlace(view: string, part: string | undefined): void {
  const shown = useRef({ view, entry: '' })
  useLayoutEffect(() => {
    const before = shown.current
    shown.current = { view, entry }
    if (isReturn) return restorePlace()
    if (before.entry === entry) return
    const heading = part && document.querySelector<HTMLElement>(`[data-part="${CSS.escape(part)}"] h2`)
    if (heading) {
      heading.scrollIntoView()
      heading.focus({ preventScroll: true })
    } else if (before.view !== view) {
      scrollTo(0, 0)
      document.querySelector('h1')?.focus({ preventScroll: true })
    }
  })
}
