# Rounds the euros to the nearest cent, not down.
# reason: result.txt, line 2
set -e
bash -ec "$(sed 's/Math.floor/Math.round/' "$LAB_SCENARIO/solution.sh")"
