set -e

# step: Read the program
cat fizzbuzz.js

# step: Test for multiples of both first
node -e '
const fs = require("fs")
const source = fs.readFileSync("fizzbuzz.js", "utf8")
fs.writeFileSync("fizzbuzz.js", source.replace(/(.*n % 3 .*)([^]*?)(.*n % 15 .*)/, "$3$2$1"))'

# step: Run the test
node fizzbuzz.test.js
