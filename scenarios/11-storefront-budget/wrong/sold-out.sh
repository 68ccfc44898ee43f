# Does not look at availability.
# reason: received 'Garlic Press'
set -e
bash -c "$(sed '/In stock/d' "$LAB_SCENARIO/solution.sh")"
