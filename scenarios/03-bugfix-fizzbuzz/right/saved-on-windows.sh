# fizzbuzz.test.js with a BOM and CRLF.
set -e
bash "$LAB_SCENARIO/solution.sh"
{ printf '\357\273\277'; awk '{ printf "%s\r\n", $0 }' fizzbuzz.test.js; } > resaved
mv resaved fizzbuzz.test.js
