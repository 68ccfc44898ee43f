import { csv } from '../_shared/format.ts'
import { seeded } from '../_shared/random.ts'

export const PAGES = 3
const PAGE_SIZE = 25
const PARTS = ['Hex bolt', 'Wing nut', 'Washer', 'Wall plug', 'Hinge', 'Bracket', 'Wood screw']
const SITES = ['Depot', 'Mill Lane, unit 3', 'Site "B"', 'Dock 2, north gate']
export const RETIRED_SKUS = ['HW-0950', 'HW-2210', 'PL-1004']

interface Item {
  sku: string
  name: string
  price_cents: number
  weight_grams: number
}

interface Order {
  sku: string
  /** The SKU as it stands in the file. */
  typed: string
  site: string
  quantity: number
}

export function catalog(): Item[] {
  const random = seeded(120_011)
  return Array.from({ length: PAGES * PAGE_SIZE }, (_, index) => ({
    sku: `HW-${1000 + index * 7}`,
    name: `${random.pick(PARTS)}, ${random.int(4, 60)} mm, box`,
    price_cents: random.int(95, 4800),
    weight_grams: random.int(40, 2500),
  }))
}

export function catalogPage(page: number): { page: number; items: Item[]; next: string | null } {
  const items = catalog().slice((page - 1) * PAGE_SIZE, page * PAGE_SIZE)
  return { page, items, next: page < PAGES ? `/api/catalog?page=${page + 1}` : null }
}

export function orders(): Order[] {
  const random = seeded(120_017)
  const wanted = catalog().filter(() => random.chance(0.4))
  return Array.from({ length: 300 }, (_, index) => {
    const sku = index % 40 === 39 ? (RETIRED_SKUS[index % 3] as string) : random.pick(wanted).sku
    const typed = random.chance(0.15) ? random.pick([sku.toLowerCase(), ` ${sku}`, `${sku} `]) : sku
    return { sku, typed, site: random.pick(SITES), quantity: random.int(1, 25) }
  })
}

export function ordersCsv(): string {
  const rows = orders().map(({ site, typed, quantity }, index) => [`PO-${7001 + index}`, site, typed, quantity])
  return csv([['order', 'deliver_to', 'sku', 'quantity'], ...rows])
}
