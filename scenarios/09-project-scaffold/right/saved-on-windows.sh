# wordcount/README.md with a BOM and CRLF.
set -e
bash "$LAB_SCENARIO/solution.sh"
{ printf '\357\273\277'; awk '{ printf "%s\r\n", $0 }' wordcount/README.md; } > resaved
mv resaved wordcount/README.md
