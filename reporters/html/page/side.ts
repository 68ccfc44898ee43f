import { useEffect, useState } from 'preact/hooks'
import type { Attempt, Detail } from '../model.ts'
import { href, type Route } from './route.ts'
import { unpack } from './unpack.ts'

/** `a` is the attempt that was opened, and `b` the one beside it. */
export type Side = 'a' | 'b'

export interface PanelProps {
  detail: Detail
  /** Of both sides, so that their charts share a scale. */
  details: Detail[]
  route: Route
  side: Side
}

export const CALL_OF = { a: 'callA', b: 'callB' } as const

/** Leads to the raw request behind a figure. */
export function requestHref({ route, side }: PanelProps, seq: number): string {
  return href({ ...route, tab: 'Requests', [CALL_OF[side]]: String(seq) })
}

/** The attempt's trace, or why it has none. Undefined while it is being unpacked. */
export function useDetail(attempt: Attempt | undefined): Detail | string | undefined {
  const id = attempt && 'pack' in attempt.detail ? attempt.detail.pack : undefined
  const [loaded, setLoaded] = useState<[id: string, detail: Detail | string]>()
  useEffect(() => {
    if (id === undefined) return
    let wanted = true
    unpack<Detail>(id)
      .catch((error: unknown) => `This part of the report is damaged (${error}). Write the report again.`)
      .then((detail) => wanted && setLoaded([id, detail]))
    return () => {
      wanted = false
    }
  }, [id])
  if (!attempt) return 'The case did not run, so it has no trace.'
  if ('missing' in attempt.detail) return attempt.detail.missing
  return loaded?.[0] === id ? loaded?.[1] : undefined
}
