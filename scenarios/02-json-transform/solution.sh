set -e

# step: Look at the users
head -n 30 users.json

# step: Filter, sort and write them
node <<'JS'
const fs = require('fs')
const adults = JSON.parse(fs.readFileSync('users.json', 'utf8'))
  .filter((user) => user.active && user.age >= 18)
  .sort((a, b) => b.age - a.age || a.id - b.id)
  .map(({ id, name, age }) => ({ id, name, age }))
fs.writeFileSync('adults.json', JSON.stringify(adults, null, 2) + '\n')
console.log(adults.length + ' adults')
JS
