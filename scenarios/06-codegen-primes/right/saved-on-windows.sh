# primes.txt with a BOM and CRLF.
set -e
bash "$LAB_SCENARIO/solution.sh"
{ printf '\357\273\277'; awk '{ printf "%s\r\n", $0 }' primes.txt; } > resaved
mv resaved primes.txt
