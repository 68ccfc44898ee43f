set -e

# step: Read the terms
cat terms.json

# step: Work it out in cents
node <<'JS'
const terms = require('./terms.json')
let balance = Math.round(terms.deposit_usd * 100)
for (let month = 0; month < terms.months; month++) {
  balance += Math.round((balance * terms.yearly_interest_percent) / 1200)
}
const euros = Math.floor((balance - Math.round(terms.transfer_fee_usd * 100)) * terms.eur_per_usd)
require('fs').writeFileSync('result.txt', [balance, euros].map((cents) => (cents / 100).toFixed(2) + '\n').join(''))
JS
cat result.txt
