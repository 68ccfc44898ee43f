export interface Point {
  x: number
  y: number
}

/** The centre of a label, and its width. */
export interface Spot extends Point {
  width: number
}

export const LABEL_HEIGHT = 16
const DOT = 14

function overlap(a: Spot, b: Spot): boolean {
  return Math.abs(a.x - b.x) < (a.width + b.width) / 2 && Math.abs(a.y - b.y) < LABEL_HEIGHT - 1
}

/** Puts each label as near below or above its point as it can stand clear of the points and the earlier labels. */
export function placeLabels(points: readonly Spot[], frame: { width: number; height: number }): Spot[] {
  const taken = points.map((point) => ({ ...point, width: DOT }))
  const steps = Array.from({ length: Math.floor(frame.height / LABEL_HEIGHT) }, (_, index) => index + 1)
  return points.map(({ x, y, width }) => {
    const centre = Math.max(width / 2, Math.min(x, frame.width - width / 2))
    const spot = steps
      .flatMap((step) => [-step, step].map((rows) => ({ x: centre, y: y + rows * LABEL_HEIGHT, width })))
      .filter((near) => near.y >= LABEL_HEIGHT / 2 && near.y <= frame.height - LABEL_HEIGHT / 2)
      .find((near) => !taken.some((other) => overlap(near, other))) ?? { x: centre, y: y - LABEL_HEIGHT, width }
    taken.push(spot)
    return spot
  })
}
