# Leaves products of equal price in page order.
# reason: expected 'Digital Scale'
set -e
bash -c "$(sed 's/ || a.name.localeCompare(b.name)//' "$LAB_SCENARIO/solution.sh")"
