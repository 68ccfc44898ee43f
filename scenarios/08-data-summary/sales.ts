import { csv, decimal } from '../_shared/format.ts'
import { seeded } from '../_shared/random.ts'

const CUSTOMERS = ['Harbour Café', 'Moss, Fern & Co.', 'Northgate School', 'The "Blue Door" Inn', 'Quarry Works, Ltd']
const PRODUCTS: [name: string, cents: number][] = [
  ['Notebook, A5', 435],
  ['Desk lamp', 2999],
  ['Monitor 27"', 18_950],
  ['Stapler', 780],
  ['Paper, 80 g, 500 sheets', 615],
]
const NOTES = ['', '', '', '', 'leave at reception', 'replaces a refunded order', 'Gate 4,\nring twice']

interface Sale {
  date: string
  customer: string
  product: string
  note: string
  quantity: number
  cents: number
  status: string
}

export function sales(): Sale[] {
  const random = seeded(808_019)
  return Array.from({ length: 2500 }, () => {
    const [product, cents] = random.pick(PRODUCTS)
    return {
      date: new Date(Date.UTC(2026, 0, random.int(1, 90))).toISOString().slice(0, 10),
      customer: random.pick(CUSTOMERS),
      product,
      note: random.pick(NOTES),
      quantity: random.int(1, 12),
      cents,
      status: random.chance(0.08) ? 'refunded' : random.pick(['paid', 'shipped']),
    }
  })
}

export function salesCsv(): string {
  return csv([
    ['order_id', 'date', 'customer', 'product', 'note', 'quantity', 'unit_price', 'status'],
    ...sales().map(({ date, customer, product, note, quantity, cents, status }, index) => {
      return [10_001 + index, date, customer, product, note, quantity, decimal(cents), status]
    }),
  ])
}
