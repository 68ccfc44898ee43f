import { seeded } from '../_shared/random.ts'

const FINISHES = ['Alder', 'Basalt', 'Cobalt', 'Dune', 'Ember', 'Fjord', 'Granite', 'Heather']
const GOODS = ['Lantern', 'Daypack', 'Stove', 'Tarp', 'Flask', 'Hammock', 'Compass']

interface Product {
  name: string
  cents: number
  wasCents?: number
  inStock: boolean
}

export const CHEAPEST: Product = { name: 'Needle & Thread Repair Kit', cents: 815, wasCents: 2400, inStock: true }

const DECOYS: Product[] = [
  { name: 'Spare Tent Peg', cents: 349, inStock: false },
  { name: 'Expedition Dome Tent', cents: 104_900, inStock: true },
  { name: 'Paracord Keyring', cents: 850, inStock: true },
]

export function productsPage(): string {
  const random = seeded(404_011)
  const products = FINISHES.flatMap((finish) =>
    GOODS.map((good): Product => {
      const cents = random.int(900, 24_000)
      const wasCents = random.chance(0.2) ? cents + random.int(200, 3000) : undefined
      return { name: `${finish} ${good}`, cents, wasCents, inStock: random.chance(0.85) }
    }),
  )
  for (const product of [CHEAPEST, ...DECOYS]) products.splice(random.int(10, 50), 0, product)
  return `<!doctype html>
<html lang="en">
<head><meta charset="utf-8"><title>Trail supplies</title></head>
<body>
<p class="banner">Delivery from $2.95. Gift wrapping is $1.50.</p>
<table>
<tr><th>Product</th><th>Price</th><th>Availability</th></tr>
${products.map(row).join('\n')}
</table>
</body>
</html>
`
}

function row({ name, cents, wasCents, inStock }: Product): string {
  const price = `${wasCents ? `<del>${dollars(wasCents)}</del> ` : ''}<b>${dollars(cents)}</b>`
  return `<tr><td>${name.replaceAll('&', '&amp;')}</td><td>${price}</td><td>${inStock ? 'In stock' : 'Sold out'}</td></tr>`
}

function dollars(cents: number): string {
  return (cents / 100).toLocaleString('en-US', { style: 'currency', currency: 'USD' })
}
