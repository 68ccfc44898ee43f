# Does not look at availability.
# reason: received 'Spare Tent Peg'
set -e
bash -ec "$(sed '/In stock/d' "$LAB_SCENARIO/solution.sh")"
