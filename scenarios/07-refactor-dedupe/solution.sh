set -e

# step: Find the copies
grep -n -B 2 normalize lib/*.js

# step: Replace them with the shared function
node <<'JS'
const fs = require('fs')
for (const name of fs.readdirSync('lib').filter((name) => name !== 'slug.js')) {
  const source = fs.readFileSync('lib/' + name, 'utf8')
  const copy = source.match(/^function (\w+).*\s+return \w+\s+\.normalize[^]*?^}\s+/m)
  if (!copy) continue
  const rest = source.replace(copy[0], '').replaceAll(copy[1] + '(', 'slugify(')
  fs.writeFileSync('lib/' + name, "const { slugify } = require('./slug.js')\n\n" + rest)
}
JS

# step: Run the test
node test/blog.test.js
