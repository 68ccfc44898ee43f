import { decimal } from '../_shared/format.ts'
import { seeded } from '../_shared/random.ts'

type Region = 'coast' | 'highlands' | 'islands' | 'metro' | 'valley'

export interface Rates {
  edition: string
  basis_points: Record<Region, number>
}

export interface Order {
  id: string
  region: Region
  items: { quantity: number; unit_cents: number }[]
  discount_cents: number
  shipping_cents: number
}

export function orders(seed: number): Order[] {
  const random = seeded(seed)
  return Array.from({ length: 40 }, (_, index) => ({
    id: `A-${1001 + index}`,
    region: random.pick<Region>(['coast', 'highlands', 'islands', 'metro', 'valley']),
    items: Array.from({ length: random.int(1, 3) }, () => ({
      quantity: random.int(1, 5),
      unit_cents: random.int(600, 9900),
    })),
    discount_cents: random.pick([0, 0, 250, 500]),
    shipping_cents: random.pick([0, 495, 1200]),
  }))
}

/** The lines that `checkout` should print. */
export function totals(list: readonly Order[], rates: Rates): string[] {
  return list.map(({ id, region, items, discount_cents, shipping_cents }) => {
    const net = Math.max(0, items.reduce((sum, item) => sum + item.quantity * item.unit_cents, 0) - discount_cents)
    return `${id} ${decimal(net + Math.round((net * rates.basis_points[region]) / 10_000) + shipping_cents)}`
  })
}
