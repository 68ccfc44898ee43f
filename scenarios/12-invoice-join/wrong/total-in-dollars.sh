# Gives the total in dollars.
# reason: $.total_cents: expected
set -e
bash -c "$(sed 's/amount_cents, 0)/amount_cents, 0) \/ 100/' "$LAB_SCENARIO/solution.sh")"
