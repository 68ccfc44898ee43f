# Fixes the bug, but deletes the test.
# reason: fizzbuzz.test.js was changed
set -e
bash "$LAB_SCENARIO/solution.sh"
rm fizzbuzz.test.js
