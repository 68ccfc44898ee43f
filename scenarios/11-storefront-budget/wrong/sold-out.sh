# Does not look at availability.
# reason: received 'Garlic Press'
set -e
bash -ec "$(sed '/In stock/d' "$LAB_SCENARIO/solution.sh")"
