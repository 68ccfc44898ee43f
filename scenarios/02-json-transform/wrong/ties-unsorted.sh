# Leaves users of equal age in file order.
# reason: ].id: expected
set -e
bash -c "$(sed 's/ || a.id - b.id//' "$LAB_SCENARIO/solution.sh")"
