# Does not look at availability.
# reason: received 'Spare Tent Peg'
set -e
bash -c "$(sed '/In stock/d' "$LAB_SCENARIO/solution.sh")"
