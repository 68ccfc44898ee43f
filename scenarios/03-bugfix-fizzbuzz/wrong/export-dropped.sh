# Prints the right lines, but breaks the test.
# reason: received 'the test fails'
set -e
bash "$LAB_SCENARIO/solution.sh"
grep -v module.exports fizzbuzz.js > edited
mv edited fizzbuzz.js
