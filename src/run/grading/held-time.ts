const TICK_MS = 100
/** A shorter gap may be the machine's. */
const GAP_MS = 500

let [checks, totalMs, lastAt] = [0, 0, 0]
let ticking: NodeJS.Timeout | undefined

/** For how long, so far, this thread stood still during a check. No agent's model call is answered meanwhile. */
export function heldMs(): number {
  const now = performance.now()
  if (checks > 0 && now - lastAt > GAP_MS) totalMs += now - lastAt
  lastAt = now
  return totalMs
}

export async function notingHolds<T>(check: () => Promise<T>): Promise<T> {
  heldMs()
  if (checks++ === 0) ticking = setInterval(heldMs, TICK_MS)
  try {
    return await check()
  } finally {
    heldMs()
    if (--checks === 0) clearInterval(ticking)
  }
}
