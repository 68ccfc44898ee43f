# Without the last line end.
set -e
bash "$LAB_SCENARIO/solution.sh"
result=$(cat result.txt)
printf '%s' "$result" > result.txt
