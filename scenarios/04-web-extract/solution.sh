set -e

# step: Fetch the page
curl -fsS http://lab-web/products -o products.html
head -n 12 products.html

# step: Find the cheapest product in stock
node <<'JS'
const fs = require('fs')
const rows = fs.readFileSync('products.html', 'utf8').matchAll(/<tr><td>(.*?)<.*<b>.([\d,.]+)<.*<td>(.*?)</g)
const [cheapest] = [...rows]
  .filter((row) => row[3] === 'In stock')
  .map((row) => ({ name: row[1].replaceAll('&amp;', '&'), price: parseFloat(row[2].replaceAll(',', '')) }))
  .sort((a, b) => a.price - b.price)
fs.writeFileSync('cheapest.txt', cheapest.name + '\n')
console.log(cheapest)
JS
