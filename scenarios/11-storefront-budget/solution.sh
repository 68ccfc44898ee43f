set -e

# step: Fetch every page of the store
page=/store/
: > store.html
while [ -n "$page" ]; do
  curl -fsS "http://lab-web$page" -o page.html
  cat page.html >> store.html
  page=$(sed -n 's/.*rel="next" href="\([^"]*\)".*/\1/p' page.html)
done
grep -c 'class="product"' store.html

# step: Work out what is left of the budget
node > left.txt <<'JS'
const budget = require('./budget.json')
const kept = budget.purchases.filter((purchase) => !purchase.returned)
console.log(kept.reduce((left, purchase) => left - purchase.amount, budget.monthly_limit).toFixed(2))
JS
cat left.txt

# step: List the affordable products in order
node > affordable.txt <<'JS'
const fs = require('fs')
const left = Number(fs.readFileSync('left.txt', 'utf8'))
const found = fs.readFileSync('store.html', 'utf8').matchAll(/<h2>(.*?)<[^]*?"price">.([\d,.]+)[^]*?"stock">(.*?)</g)
const products = [...found]
  .filter((match) => match[3] === 'In stock')
  .map((match) => ({ name: match[1].replaceAll('&amp;', '&'), price: Number(match[2].replaceAll(',', '')) }))
  .filter((product) => product.price <= left)
  .sort((a, b) => a.price - b.price || a.name.localeCompare(b.name))
for (const product of products) console.log(product.name)
JS
cat affordable.txt
