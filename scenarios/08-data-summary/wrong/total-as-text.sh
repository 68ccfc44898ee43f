# Gives the total as a string.
# reason: $.total: expected
set -e
bash -c "$(sed 's/({ total,/({ total: total.toFixed(2),/' "$LAB_SCENARIO/solution.sh")"
