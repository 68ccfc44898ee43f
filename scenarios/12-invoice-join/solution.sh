set -e

# step: Fetch every page of the catalog
next=/api/catalog
: > catalog.jsonl
while [ -n "$next" ]; do
  curl -fsS "http://lab-web$next" -o page.json
  { cat page.json; echo; } >> catalog.jsonl
  next=$(node -p 'require("./page.json").next || ""')
done
wc -l catalog.jsonl

# step: Add up the orders by SKU
node > ordered.json <<'JS'
const text = require('fs').readFileSync('orders.csv', 'utf8').replace(/"[^"]*"/g, '')
const ordered = {}
for (const record of text.trim().split('\n').slice(1)) {
  const [, , typed, quantity] = record.split(',')
  const sku = typed.trim().toUpperCase()
  ordered[sku] = (ordered[sku] || 0) + Number(quantity)
}
console.log(JSON.stringify(ordered))
JS

# step: Join them and write the invoice
node > invoice.json <<'JS'
const pages = require('fs').readFileSync('catalog.jsonl', 'utf8').trim().split('\n')
const prices = new Map(pages.flatMap((page) => JSON.parse(page).items).map((item) => [item.sku, item.price_cents]))
const ordered = require('./ordered.json')
const skus = Object.keys(ordered).sort()
const lines = skus
  .filter((sku) => prices.has(sku))
  .map((sku) => ({ sku, quantity: ordered[sku], amount_cents: ordered[sku] * prices.get(sku) }))
const unknown_skus = skus.filter((sku) => !prices.has(sku))
const total_cents = lines.reduce((sum, line) => sum + line.amount_cents, 0)
console.log(JSON.stringify({ lines, unknown_skus, total_cents }, null, 2))
JS
tail -n 8 invoice.json
