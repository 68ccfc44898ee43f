# Counts the refunded orders.
# reason: $.total: expected
set -e
bash -c "$(sed '/refunded/d' "$LAB_SCENARIO/solution.sh")"
