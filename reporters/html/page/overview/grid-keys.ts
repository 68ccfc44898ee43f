const cellsIn = (part: Element | null | undefined): HTMLElement[] => [
  ...(part?.querySelectorAll<HTMLElement>('a.cell') ?? []),
]

/** Left and right go through a row, trial by trial. Up and down keep the trial, and pass over what was not run. */
export function moveInGrid(event: KeyboardEvent): void {
  const from = event.target as HTMLElement
  const place = from.closest('td')
  if (!place || event.altKey || event.metaKey || event.ctrlKey) return
  const row = cellsIn(place.parentElement)
  const column = [...(place.closest('tbody')?.rows ?? [])]
    .map(({ cells }) => cellsIn(cells[place.cellIndex]))
    .filter(({ length }) => length > 0)
  const trial = cellsIn(place).indexOf(from)
  const vertically = (step: number): HTMLElement | undefined => {
    const trials = column[column.findIndex((each) => each.includes(from)) + step]
    return trials?.[trial] ?? trials?.at(-1)
  }
  const targets = new Map([
    ['ArrowLeft', row[row.indexOf(from) - 1]],
    ['ArrowRight', row[row.indexOf(from) + 1]],
    ['ArrowUp', vertically(-1)],
    ['ArrowDown', vertically(1)],
    ['Home', row[0]],
    ['End', row.at(-1)],
  ])
  if (!targets.has(event.key)) return
  event.preventDefault()
  const to = targets.get(event.key)
  to?.focus({ preventScroll: true })
  to?.scrollIntoView({ block: 'nearest', inline: 'nearest' })
}
