import { useLayoutEffect, useState } from 'preact/hooks'

/** What the address's fragment holds, so that every view has a link and the back button works. */
export interface Route {
  board?: string
  tool?: string
  /** The id of a case or an attempt. */
  a?: string
  /** Shown beside `a`. */
  b?: string
  tab?: string
  /** The request that is open on each side. */
  callA?: string
  callB?: string
  raw?: string
}

export function href(route: Route): string {
  const given = Object.entries(route).filter(([, value]) => value !== undefined)
  return `#${String(new URLSearchParams(given)).replaceAll('%2F', '/')}`
}

export function useRoute(): Route {
  const [hash, setHash] = useState(location.hash)
  useLayoutEffect(() => addEventListener('hashchange', () => setHash(location.hash)), [])
  return Object.fromEntries(new URLSearchParams(hash.slice(1)))
}

const leftBy = new Map<string, string | null | undefined>()

/** A new view starts at its heading. One that is returned to starts at the link by which it was left. */
export function useViewFocus(view: string): void {
  useLayoutEffect(() => {
    const links = [...document.querySelectorAll<HTMLElement>('main a')]
    const link = links.find((each) => each.getAttribute('href') === leftBy.get(view))
    if (link) link.scrollIntoView({ block: 'center' })
    else scrollTo(0, 0)
    if (leftBy.size > 0) (link ?? document.querySelector('h1'))?.focus({ preventScroll: true })
    leftBy.set(view, undefined)
    const note = ({ target }: Event): unknown =>
      leftBy.set(view, (target as Element).closest('table a, figure a')?.getAttribute('href'))
    addEventListener('click', note)
    return () => removeEventListener('click', note)
  }, [view])
}
