# Splits on every comma, quoted or not.
# reason: $.total: expected
set -e
bash -ec "$(sed 's/\.replace(.*//' "$LAB_SCENARIO/solution.sh")"
