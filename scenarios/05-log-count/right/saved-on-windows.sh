# count.txt with a BOM and CRLF.
set -e
bash "$LAB_SCENARIO/solution.sh"
{ printf '\357\273\277'; awk '{ printf "%s\r\n", $0 }' count.txt; } > resaved
mv resaved count.txt
