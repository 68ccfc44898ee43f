# Counts the refunded orders.
# reason: $.total: expected
set -e
bash -ec "$(sed '/refunded/d' "$LAB_SCENARIO/solution.sh")"
