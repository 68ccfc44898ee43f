set -e

# step: Look at the orders
head -n 8 sales.csv

# step: Add up the revenue of each day
node <<'JS'
const fs = require('fs')
// No quoted field is needed, so they are emptied, along with the commas and line breaks in them.
const text = fs.readFileSync('sales.csv', 'utf8').replace(/"[^"]*"/g, '')
const days = {}
for (const record of text.trim().split('\n').slice(1)) {
  const [, date, , , , quantity, price, status] = record.split(',')
  if (status === 'refunded') continue
  days[date] = (days[date] || 0) + (quantity * Math.round(price * 100) || 0)
}
const [[day, cents]] = Object.entries(days).sort((a, b) => b[1] - a[1])
const total = Object.values(days).reduce((sum, value) => sum + value) / 100
fs.writeFileSync('summary.json', JSON.stringify({ total, top_day: day, top_day_total: cents / 100 }) + '\n')
JS
cat summary.json
